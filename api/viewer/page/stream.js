// One stream: its pings, and why it ended. It begins by commands, and moves to WebRTC if it can.

import { command } from "./api.js";
import { Relay } from "./relay.js";

export const DISCONNECTED = "Disconnected";
export const INACTIVE = "Stream closed — tab was inactive";
export const LOST = "Connection lost";

const PING = 0x08;
const PING_VISIBLE_MS = 5_000;
const PING_HIDDEN_MS = 10_000;
const HIDDEN_LIMIT_MS = 30_000;
const SILENCE_LIMIT_MS = 12_000;
const GATHER_MS = 3_000;

/** @type {Record<string, string>} */
const CAUSES = {
  replaced: "Another viewer has taken over.",
  forbidden: "That tab shows no web page. A daemon with a hub streams only those.",
};

/**
 * @typedef {object} Viewer
 * @property {HTMLVideoElement} video
 * @property {() => boolean} isHidden
 * @property {() => void} opened
 * @property {(notice: any) => void} onNotice
 * @property {(reason: string, detail: string) => void} ended
 */

export class Stream {
  /** @type {string | undefined} */
  id;
  /** @type {RTCPeerConnection | undefined} */
  #peer;
  /** @type {RTCDataChannel | undefined} */
  #channel;
  /** @type {Relay | undefined} */
  #relay;
  #viewer;
  #lastNotice = 0;
  #isOver = false;
  #pingedAt = 0;
  #unansweredSince = Infinity;
  #hiddenSince = Infinity;
  // A hidden tab's timers run late, so every limit is a comparison of timestamps.
  #check = () => this.#tick(Date.now());
  #timer = setInterval(this.#check, 500);

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    document.addEventListener("visibilitychange", this.#check);
  }

  get isOpen() {
    return !this.#isOver && Boolean(this.#relay);
  }

  /** @param {string} tab @returns {Promise<any>} What `stream.start` said. Null if it has ended. */
  async start(tab) {
    try {
      const offer = await command("stream.start", { tab }).catch((error) => {
        if (error.code !== "missing_extra") throw error;
        return command("stream.start", { tab, video: false });
      });
      this.id = offer.stream;
      if (this.#isOver) return this.#release();
      this.#relay = new Relay(offer.stream, this.#viewer.video, {
        onNotice: (notice) => this.#receive(notice),
        failed: (error) => this.end(LOST, error.message),
      });
      this.#viewer.opened();
      if (offer.offer_sdp) this.#answer(offer).catch(() => this.#peer?.close());
      return offer;
    } catch (error) {
      this.end(LOST, /** @type {Error} */ (error).message);
      return null;
    }
  }

  /** @param {number} opcode @param {object} [body] */
  send(opcode, body) {
    if (!this.isOpen) return;
    const message = String.fromCharCode(opcode) + (body ? JSON.stringify(body) : "");
    // Input that is still on its way by the relay must not be overtaken.
    if (this.#channel?.readyState === "open" && !this.#relay?.isSending)
      this.#channel.send(new TextEncoder().encode(message));
    else this.#relay?.send(message);
  }

  /** @param {string} reason @param {string} [detail] */
  end(reason, detail = "") {
    if (this.#isOver) return;
    this.#isOver = true;
    clearInterval(this.#timer);
    document.removeEventListener("visibilitychange", this.#check);
    this.#peer?.close();
    this.#relay?.stop();
    this.#release();
    this.#viewer.ended(reason, detail);
  }

  /** Nobody waits for this: if it is lost, the streamer's watchdog does the same. */
  #release() {
    if (this.id) command("stream.close", { stream: this.id }).catch(() => {});
    return null;
  }

  /** @param {any} offer */
  async #answer(offer) {
    const peer = (this.#peer = new RTCPeerConnection({ iceServers: offer.ice }));
    const media = new MediaStream();
    peer.ontrack = ({ track, receiver }) => {
      receiver.jitterBufferTarget = 0;
      media.addTrack(track);
    };
    peer.ondatachannel = ({ channel }) => {
      this.#channel = channel;
      channel.onmessage = ({ data }) => this.#receive(JSON.parse(data));
      channel.onclose = () => this.#askWhyClosed();
      this.#pingedAt = 0;
      this.#relay?.stop();
      const { video } = this.#viewer;
      [video.width, video.height] = [video.videoWidth, video.videoHeight]; // for `sizeOf`
      video.srcObject = media;
    };
    peer.onconnectionstatechange = () => {
      if (peer.connectionState !== "failed") return;
      if (this.#channel) this.#giveUp();
      else peer.close();
    };
    /** @type {{ candidate: string, sdpMLineIndex: number | null }[]} */
    const candidates = [];
    const gathered = new Promise((resolve) => {
      // With no ICE server there is little to wait for: connectivity checks reveal our address.
      setTimeout(resolve, offer.ice.length ? GATHER_MS : 100);
      peer.onicecandidate = ({ candidate: found }) =>
        found
          ? candidates.push({ candidate: found.candidate, sdpMLineIndex: found.sdpMLineIndex })
          : resolve(null);
    });
    await peer.setRemoteDescription({ type: "offer", sdp: offer.offer_sdp });
    const answer = await peer.createAnswer();
    await peer.setLocalDescription(answer);
    await gathered;
    await command("stream.answer", { stream: this.id, answer_sdp: answer.sdp, candidates });
  }

  /** @param {any} notice */
  #receive(notice) {
    this.#unansweredSince = Infinity;
    if (this.#isOver || notice.n <= this.#lastNotice) return;
    this.#lastNotice = notice.n;
    if (notice.type !== "closed") this.#viewer.onNotice(notice);
    else if (notice.reason === "inactive") this.end(INACTIVE);
    else this.end(DISCONNECTED, CAUSES[notice.reason]);
  }

  /** Closing the channel can overtake the notice that says why. */
  async #askWhyClosed() {
    if (this.#isOver) return;
    const reply = await command("stream.pull", { stream: this.id }).catch(() => null);
    for (const notice of reply?.notices ?? []) this.#receive(notice);
    this.end(LOST, "The stream was closed from the other side.");
  }

  #giveUp() {
    this.end(LOST, "The streamer has stopped answering.");
  }

  /** @param {number} now */
  #tick(now) {
    if (now - this.#hiddenSince >= HIDDEN_LIMIT_MS) return this.end(INACTIVE);
    const isHidden = this.#viewer.isHidden();
    this.#hiddenSince = isHidden ? Math.min(this.#hiddenSince, now) : Infinity;
    if (now - this.#unansweredSince > SILENCE_LIMIT_MS) return this.#giveUp();
    if (this.isOpen && now - this.#pingedAt >= (isHidden ? PING_HIDDEN_MS : PING_VISIBLE_MS)) {
      this.#pingedAt = now;
      this.#unansweredSince = Math.min(this.#unansweredSince, now);
      this.send(PING);
    }
  }
}
