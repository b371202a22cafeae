"""Charts as Vega-Lite specs, and as pictures made from those specs."""
