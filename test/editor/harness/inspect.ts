// Accessibility checks and pictures of what the sidebar shows.
import axe from 'axe-core';
import { expect } from 'vitest';

/** Light and dark, narrow and wide, in the order that changes the theme least. */
export const EVERY_LOOK = [
  ['light', 260],
  ['light', 600],
  ['dark', 600],
  ['dark', 260],
];

async function seriousViolations(editor) {
  const body = editor.view.locator('body');
  // Evaluated, since the page's content security policy admits no script element.
  await body.evaluate((_, source) => void (window.axe ?? new Function(source)()), axe.source);
  const { violations } = await body.evaluate((page) => window.axe.run(page, { resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

/** Checks what is on screen as it is, and saves a picture of it. */
export async function inspect(editor, name) {
  expect.soft(await seriousViolations(editor), name).toEqual([]);
  await editor.screenshot(`look-${name}`);
}

export async function inspectInEach(editor, state, looks) {
  for (const [theme, width] of looks) {
    await editor.setTheme(theme);
    await editor.setSidebarWidth(width);
    await inspect(editor, `${state}-${theme}-${width}`);
  }
}
