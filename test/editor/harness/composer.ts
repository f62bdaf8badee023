// What the journeys through the composer and the user's messages share.
import { expect } from 'vitest';

export const NARROW = 260;

/** Hands the composer a file as the browser would: a drawn PNG of `width`, or `bytes` of zeros. */
export function give(editor, how, file) {
  return editor.composer.evaluate(
    async (box, { how, name, type = 'image/png', width = 40, bytes = 0, drawn = true }) => {
      const canvas = new OffscreenCanvas(width, width / 2);
      Object.assign(canvas.getContext('2d'), { fillStyle: 'teal' }).fillRect(0, 0, width, width);
      const parts = [drawn ? await canvas.convertToBlob() : '', new Uint8Array(bytes)];
      const data = new DataTransfer();
      data.items.add(new File(parts, name, { type }));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init));
    },
    { how, ...file },
  );
}

export async function expectNoOverhang(editor) {
  const overhanging = (controls) =>
    controls.filter((control) => control.getBoundingClientRect().right > innerWidth).map(({ outerHTML }) => outerHTML);
  expect(await editor.view.locator('button, select').evaluateAll(overhanging)).toEqual([]);
}

export const userMessage = (editor, text) => editor.view.locator('.user-message', { hasText: text });
export const expectUnsent = (editor, text) => expect.poll(() => editor.composer.inputValue()).toBe(text);
