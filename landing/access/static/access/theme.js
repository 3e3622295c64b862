// Unfold writes a chosen file's name into the nearest text box. Our file inputs have none of their own, so it would
// overwrite some other field. This runs after its script has defined the function, and before it is called.
addEventListener("DOMContentLoaded", () => (window.fileInputUpdatePath = () => {}));

// Unfold closes the sidebar at 1280 px, a common laptop width, although its layout has room for it there.
document.addEventListener("alpine:init", () => {
  const buildTheme = window.theme;
  window.theme = (...options) => {
    const theme = buildTheme(...options);
    theme.themeBindings["x-resize.window"] = function () {
      this.sidebarOpen = innerWidth >= 1280 && localStorage.getItem("sidebarOpen") !== "0";
    };
    theme.sidebarToggle = function () {
      this.sidebarOpen = !this.sidebarOpen;
      if (innerWidth >= 1280) localStorage.setItem("sidebarOpen", this.sidebarOpen ? "1" : "0");
    };
    return theme;
  };
});
