// Whether a document can change after it has been parsed.

/** @param {Document} doc */
export function isScripted(doc) {
  return (
    [...doc.scripts].some((script) => !/json|template/.test(script.type)) ||
    doc.querySelector("[onload], [onclick], [oninput], meta[http-equiv=refresh i]") !== null
  );
}
