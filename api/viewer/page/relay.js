// A stream's pictures and input by plain commands, which pass wherever this page itself does.

import { command } from "./api.js";

const MOST_AT_ONCE = 100;

/** @typedef {{ onNotice: (notice: any) => void, failed: (error: Error) => void }} Listener */

export class Relay {
  isSending = false;
  #isPulling = true;
  /** @type {string[]} */
  #input = [];
  #stream;
  #listener;

  /** @param {string} stream @param {HTMLVideoElement} video @param {Listener} listener */
  constructor(stream, video, listener) {
    this.#stream = stream;
    this.#listener = listener;
    this.#pull(video).catch((error) => this.#isPulling && listener.failed(error));
  }

  stop() {
    this.#isPulling = false;
  }

  /** One command at a time, so that input keeps its order. @param {string} message */
  async send(message) {
    this.#input.push(message);
    if (this.isSending) return;
    this.isSending = true;
    while (this.#input.length) {
      const input = this.#input.splice(0, MOST_AT_ONCE);
      await command("stream.push", { stream: this.#stream, input }).catch(this.#listener.failed);
    }
    this.isSending = false;
  }

  /** @param {HTMLVideoElement} video */
  async #pull(video) {
    const canvas = document.createElement("canvas");
    const paint = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    video.srcObject = canvas.captureStream();
    /** @type {ImageBitmap | undefined} */
    let bitmap;
    while (this.#isPulling) {
      const { picture, notices } = await command("stream.pull", { stream: this.#stream });
      notices.forEach(this.#listener.onNotice);
      if (picture) {
        bitmap?.close();
        const bytes = Uint8Array.from(atob(picture), (char) => char.charCodeAt(0));
        bitmap = await createImageBitmap(new Blob([bytes]));
        if (canvas.width !== bitmap.width || canvas.height !== bitmap.height)
          [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
      }
      if (bitmap) paint.drawImage(bitmap, 0, 0); // again, as the video may have missed it
    }
  }
}
