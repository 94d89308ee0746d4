"""The public ACL18 benchmark on StockNet (Xu and Cohen, 2018), run apart from the pipeline and its verdict."""
