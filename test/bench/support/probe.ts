// Instruments inside the sidebar's own page. They only listen, and the product knows nothing of them.
import type { Editor } from '../../editor/harness/editor';

export const attachProbe = (editor: Editor) => editor.view.locator('body').evaluateHandle(createProbe);

/** Sent to the page as text, so it may use nothing from this module. */
function createProbe() {
  const nextFrame = () => new Promise<number>(requestAnimationFrame);
  /** Called within a frame's callbacks, it resolves in the first task after that frame's layout and paint. */
  const painted = () =>
    new Promise<number>((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(null);
    });

  function showsText(text: string): boolean {
    const query = `//*[@id="root"]//p[contains(., "${text}")]`;
    const found = document.evaluate(query, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
    if (!(found instanceof Element) || !found.checkVisibility({ visibilityProperty: true })) return false;
    const { top, bottom } = found.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  /** Milliseconds from the next click to the end of the first frame in which `shows` holds. */
  async function clickToPaint(shows: () => boolean): Promise<number> {
    const click = await new Promise<Event>((heard) => addEventListener('click', heard, { capture: true, once: true }));
    do await nextFrame();
    while (!shows());
    return (await painted()) - click.timeStamp;
  }

  const messages: unknown[] = [];
  const arrived = { deltas: 0, argumentCharacters: 0 };
  addEventListener('message', ({ data }) => {
    messages.push(data);
    for (const { type, payload } of data.actions ?? []) {
      if (type !== 'session/replyGrew') continue;
      arrived.deltas++;
      for (const { args } of payload.calls ?? []) arrived.argumentCharacters += args.length;
    }
  });

  let timing: Promise<number> | undefined;
  let recording: { frames: number[]; keys: number[] } | undefined;
  async function timeKey({ timeStamp }: Event): Promise<void> {
    const keys = recording?.keys;
    await nextFrame();
    keys?.push((await painted()) - timeStamp);
  }
  addEventListener('keydown', timeKey, { capture: true });

  async function timeFrames(frames: number[]): Promise<void> {
    for (let last = await nextFrame(); recording?.frames === frames; ) {
      const now = await nextFrame();
      frames.push(now - last);
      last = now;
    }
  }

  return {
    arrived,
    bytes: () => new Blob(messages.map((message) => JSON.stringify(message))).size,
    startRecording() {
      recording = { frames: [], keys: [] };
      void timeFrames(recording.frames);
    },
    async stopRecording() {
      const recorded = recording;
      await nextFrame().then(painted);
      recording = undefined;
      return recorded;
    },
    timeStop() {
      timing = clickToPaint(() => document.querySelector('[data-status=canceled]') !== null);
    },
    timeOpening(text: string) {
      timing = clickToPaint(() => showsText(text));
    },
    timed: () => timing,
  };
}
