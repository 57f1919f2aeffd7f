// Reading a reply.

/**
 * An id may have more digits than a number can hold here. Such a one is kept as its text.
 * @param {string} text
 */
export const parseExactly = (text) =>
  JSON.parse(text, (_, value, /** @type {any} */ { source } = {}) =>
    /^-?\d{16,}$/.test(source) && !Number.isSafeInteger(value) ? source : value,
  );
