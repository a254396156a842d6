// What the portal's modules read from the page as they load.
Object.assign(globalThis, {
  document: {
    cookie: "",
    getElementById: () => ({ textContent: '{"tenant": "team"}' }),
    addEventListener() {},
  },
  history: { state: null },
  location: new URL("http://127.0.0.1/"),
  addEventListener() {},
  removeEventListener() {},
});
