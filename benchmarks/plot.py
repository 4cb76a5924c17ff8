"""Draws the recall times that benchmarks.speed left in its work folder: python -m benchmarks.plot WORK OUT"""

import json
import sys
from pathlib import Path

from matplotlib import pyplot, rc_context, ticker

LINES = {
    "chroma": "chromadb's vector query alone, one scope of five",
    "fifth": "vmem's whole recall, one scope of five",
    "warm": "vmem's whole recall, all in one scope",
    "bare": "A bare float32 product",
}

if __name__ == "__main__":
    work, out = map(Path, sys.argv[1:])
    times = {
        int(size): figures | json.loads((work / f"chroma-{size}.json").read_text())
        for size, figures in json.loads((work / "recall.json").read_text()).items()
    }
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "vmem"}):
        figure, axes = pyplot.subplots(figsize=(7, 3.6), layout="constrained")
        for name, label in LINES.items():
            middle, slow = zip(*(figures[name] for figures in times.values()), strict=True)
            [line] = axes.plot(list(times), middle, marker="o", label=label)
            axes.fill_between(list(times), middle, slow, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(xscale="log", xlabel="Memories", ylabel="ms: p50, shaded up to p99", ylim=(0, None))
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
        axes.legend(frameon=False)
        figure.savefig(out, metadata={"Date": None, "Creator": None})
