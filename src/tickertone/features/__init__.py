"""From prices and daily sentiment to what models learn from: inputs, targets, windows and folds."""
