"""Text that would act, if a page took it for markup."""

TOPIC = "a</script><img src=planted onerror=alert(1)> **b**"
HEADLINES = [
    "$SIMAW &lt;img src=planted onerror=alert(1)&gt; wins",  # cleaning turns this into a tag
    "$SIMAW ![x](planted) **bold** :red[up] [link](planted)",
    '=HYPERLINK("planted") $SIMAW',
]
