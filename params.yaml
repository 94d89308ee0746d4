# docs/params.md explains every key. Keep dates in quotes: DVC cannot read them otherwise.
dataset: demo
variant: sentiment # or no_sentiment; or a control: shuffled_text, stale_text, count_only
decision: close # or open: 30 minutes before the next open
target: close_to_close # or gap, open_to_close
excess: false # true: returns net of the universe's mean
models: [ridge, boosted, arima, lstm, gru, stgnn, tweet_gnn, mix_bigru] # also mix_lstm, mix_gru; never the baselines

prepare:
  duplicate_days: 3
  max_silence: 15
  move_reports: keep # or drop: texts that report a move of a price

fit_scorer:
  finetuned:
    base: sentence-transformers/all-MiniLM-L6-v2
    revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    epochs: 4
    batch: 32
    learning_rate: 0.00015
    nudge: 0.2
    plain_epochs: 0
    length_jitter: 12
  accurate:
    base: FacebookAI/roberta-base
    revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
    epochs: 3
    batch: 32
    learning_rate: 0.00004
    nudge: 0.4
    plain_epochs: 1
    length_jitter: 3
  holdout: 0.05
  seed: 0

score:
  max_tokens: 128
  precision: auto # or fp32
  quiet_days: decay # or carry
  half_life: 2

embed:
  encoder: null # the scorer's own network; or a hub id or a folder
  revision: null

topics:
  keywords: # whole words in any case, but a keyword in capitals only in capitals; {} for no topics
    artificial_intelligence: [AI, A.I., artificial intelligence, machine learning, deep learning, chatbot, ChatGPT, LLM]
    cloud_computing: [cloud, data center, data centers, data centre, data centres, datacenter, SaaS, AWS, Azure]
    e_commerce: [e-commerce, ecommerce, online shopping, online retail, online store, online sales, marketplace]
    logistics: [logistics, supply chain, supply chains, shipping, freight, warehouse, warehouses, delivery, fulfillment]
    finance: [finance, financing, fintech, bank, banks, banking, payments, lending, loan, loans, interest rates]
    semiconductors: [semiconductor, semiconductors, chip, chips, chipmaker, chipmakers, foundry, wafer, GPU, GPUs]

graph:
  threshold: 0.3 # the least absolute correlation that makes an edge
  neighbours: 5 # the most edges of one type into a stock

tweet_graph:
  days: 5 # earlier days joined to each day
  day_decay: 0.6 # an edge's weight for each day of age
  neutral_band: 0.33 # a score further from 0 is bearish or bullish
  sentiment: {bearish: -1, bullish: 1, neutral: 0.1}
  engagement: {comments: 1, retweets: 1, likes: 0.5, followers: 0.001}
  late_counts: false # true also uses counts that were read after the decision, which is a leak
  half_life_hours: null # older texts count less
  damp_prolific: false # authors who post a lot count less
  most_cashtags: null # a text with more is left out

train:
  ridge:
    pooled: true # false: one model per ticker
    form: returns # or levels
    penalties: [0.001, 0.01, 0.1, 1, 10, 100]
  boosted:
    pooled: true
    form: returns
    trees: 300
    depth: 3
    learning_rate: 0.03
    leaf_share: 0.02
  arima:
    pooled: true
    ar: 1
    ma: 1
  lstm:
    pooled: true
    form: returns
    sizes: dataset # or paper
    units: [100, 50]
    dense: 25
    dropout: 0.2
    learning_rate: 0.001
  gru:
    pooled: true
    form: returns
    sizes: dataset
    units: [100, 50]
    dense: 25
    dropout: 0.2
    learning_rate: 0.001
  stgnn:
    sizes: dataset # or paper
    edges: correlation # or none, shuffled
    hidden: 32
    dropout: 0.2
    batch_days: 16
    learning_rate: 0.003
    weight_decay: 0.01
  tweet_gnn:
    pooled: true
    sizes: dataset # or paper
    threshold: 0 # a log return above it is labelled a rise
    components: 16 # of the embeddings; null keeps them whole
    hidden: 64
    dropout: 0.5
    learning_rate: 0.001
  mix_lstm:
    pooled: true
    sizes: dataset
    threshold: 0
    components: 16
    window: 5
    lstm_units: 100
    gru_units: []
    dense: 100
    dropout: 0.5
    learning_rate: 0.003
  mix_gru:
    pooled: true
    sizes: dataset
    threshold: 0
    components: 16
    window: 5
    lstm_units: 100
    gru_units: [80, 64]
    dense: 100
    dropout: 0.2
    learning_rate: 0.003
  mix_bigru:
    pooled: true
    sizes: dataset
    threshold: 0
    components: 16
    window: 5
    lstm_units: 100
    gru_units: [80, 64]
    dense: 100
    dropout: 0.2
    learning_rate: 0.003

controls:
  stale_days: 30 # trading days by which stale_text is late
  seed: 0

evaluate:
  cost_bps: 5 # of each amount bought or sold in the backtest
  resamples: 2000
  seed: 0

datasets:
  demo:
    source: simulated
    signal: 0.3 # correlation of a day's tone with the next day's return; 0 for none
    spillover: 0 # share of that effect that comes from a partner company's text
    companies: 10
    seed: 0
    exchange: XNYS
    start: "2021-01-01"
    end: "2023-12-31"
    tickers: null
    names: {}
    trust_tags: false
    scorer: finetuned
    revision: null
    labels: simulated
    sizes:
      first_test: "2022-10-17"
      fold_days: 150
      folds: 2
      validation_days: 60
      min_history: 60
      seeds: 2
      lookback: 10
      batch: 128
      epochs: 8
      patience: 3
  stocknet:
    source: stocknet
    exchange: XNYS
    start: null
    end: null
    tickers: null
    names:
      FB: [Facebook]
      GOOG: [Google]
      JPM: [JPMorgan, JP Morgan]
      TSM: [TSMC, Taiwan Semiconductor]
      WMT: [Walmart, Wal-Mart]
      XOM: [Exxon, ExxonMobil]
    trust_tags: false
    scorer: finetuned
    revision: null
    labels: tweets
    sizes:
      first_test: "2015-04-01"
      fold_days: 84
      folds: null
      validation_days: 60
      min_history: 60
      seeds: 3
      lookback: 10
      batch: 256
      epochs: 15
      patience: 3
  semis:
    source: live
    exchange: XNYS
    start: "2022-01-01"
    end: "2024-12-31"
    tickers: [AMD, ASML, AVGO, INTC, MRVL, MU, NVDA, QCOM, TSM, TXN]
    names: # for linking; keyword search asks for the first
      AMD: [Advanced Micro Devices, AMD]
      ASML: [ASML]
      AVGO: [Broadcom]
      INTC: [Intel]
      MRVL: [Marvell]
      MU: [Micron]
      NVDA: [Nvidia]
      QCOM: [Qualcomm]
      TSM: [TSMC, Taiwan Semiconductor]
      TXN: [Texas Instruments]
    news:
      provider: seeking-alpha-finance
      fetch: true # false: study what has been collected so far
      budget: 500 # requests in one run
      per_second: 1
      queries: {}
      path: null
    refresh: 0 # raise it to fetch prices and earnings again
    trust_tags: false
    scorer: ProsusAI/finbert
    revision: null
    labels: tweets
    sizes:
      first_test: "2024-01-02"
      fold_days: 84
      folds: null
      validation_days: 60
      min_history: 60
      seeds: 3
      lookback: 10
      batch: 128
      epochs: 50
      patience: 10
  ecommerce:
    source: live
    exchange: XNYS
    start: "2022-01-01"
    end: "2024-12-31"
    tickers: [AMZN, BABA, EBAY, ETSY, JD, MELI, PDD, SHOP, W, WMT]
    names: # for linking; keyword search asks for the first
      AMZN: [Amazon, AWS]
      BABA: [Alibaba]
      EBAY: [eBay]
      ETSY: [Etsy]
      JD: [JD.com]
      MELI: [MercadoLibre, Mercado Libre]
      PDD: [PDD Holdings, Pinduoduo, Temu]
      SHOP: [Shopify]
      W: [Wayfair]
      WMT: [Walmart, Wal-Mart]
    news:
      provider: seeking-alpha-finance
      fetch: true # false: study what has been collected so far
      budget: 500 # requests in one run
      per_second: 1
      queries: {}
      path: null
    refresh: 0 # raise it to fetch prices and earnings again
    trust_tags: false
    scorer: ProsusAI/finbert
    revision: null
    labels: tweets
    sizes:
      first_test: "2024-01-02"
      fold_days: 84
      folds: null
      validation_days: 60
      min_history: 60
      seeds: 3
      lookback: 10
      batch: 128
      epochs: 50
      patience: 10
