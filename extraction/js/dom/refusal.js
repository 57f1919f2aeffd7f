// A failure that the caller is told about by name. tab/world.py turns it into a CommandError.

export class Refusal {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    this.refusal = { code, message };
  }
}
