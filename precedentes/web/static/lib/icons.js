import { svg } from "./dom.js";

const ICON_PATHS = {
  check: "M4 12.5l5 5L20 6.5",
  cross: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  map: "M3 6l6-2l6 2l6-2v14l-6 2l-6-2l-6 2zM9 4v14M15 6v14",
  chart: "M5 20v-8M12 20V4M19 20V9",
  columns: "M3 5h18v14H3zM12 5v14",
  flag: "M5 21V4h13l-3 4.5l3 4.5H5",
  up: "M5 15l7-7l7 7",
  down: "M5 9l7 7l7-7",
  previous: "M15 5l-7 7l7 7",
  next: "M9 5l7 7l-7 7",
};

export const renderIcon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICON_PATHS[name] }));
