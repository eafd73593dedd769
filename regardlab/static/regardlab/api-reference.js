const { schema, csrf } = document.getElementById("reference").dataset;

SwaggerUIBundle({
  dom_id: "#reference",
  url: schema,
  validatorUrl: null, // Or else it would send the schema's address to swagger.io.
  syntaxHighlight: false,
  defaultModelsExpandDepth: 0,
  filter: true,
  // Lets a signed-in researcher try a route without a token.
  requestInterceptor(request) {
    if (request.method && request.method !== "GET") request.headers["X-CSRFToken"] = csrf;
    return request;
  },
});
