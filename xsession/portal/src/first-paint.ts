// Runs on every page before it is drawn, so that a chosen theme never flashes the other one.
document.documentElement.dataset.theme = localStorage.getItem("xsession:theme") ?? "system";
