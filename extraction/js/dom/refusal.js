// A failure with an error code. actors/tab/page/isolated_world.py turns it into a CommandError.

export class Refusal {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    this.refusal = { code, message };
  }
}
