// Reports the axis ranges of the Plotly chart whose `layout.meta` is this component's `data`.

export default function ({ data: viewId, setStateValue }) {
  const charts = new Set();
  let reportedText = null;

  function reportRanges(chart) {
    const zoom = { view: viewId, x: chart.layout.xaxis.range, y: chart.layout.yaxis.range };
    if (JSON.stringify(zoom) !== reportedText) {
      reportedText = JSON.stringify(zoom);
      setStateValue("zoom", structuredClone(zoom));
    }
  }

  // Streamlit replaces the chart's element, so each one is found by the user's first action on it.
  function observeChart({ target }) {
    const chart = target.closest?.(".js-plotly-plot");
    if (chart?.layout?.meta === viewId && !charts.has(chart)) {
      charts.add(chart);
      chart.on("plotly_relayout", (change) => {
        const isZoom = Object.keys(change).some((key) => key.includes("range"));
        if (isZoom && charts.has(chart)) reportRanges(chart);
      });
    }
  }

  const controller = new AbortController();
  const options = { capture: true, passive: true, signal: controller.signal };
  document.addEventListener("pointerdown", observeChart, options);
  document.addEventListener("wheel", observeChart, options);
  return () => {
    controller.abort();
    charts.clear();
  };
}
