import { expect } from 'vitest';
import { call, inOrder, sampleFile } from '../support/replies';
import { cutWrite } from './harness/calculator';
import { inspect, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const CART = 'export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n';
const EDIT = { old_text: 'item.price', new_text: 'item.price * item.quantity' };
const ANSWER = `The total in \`src/cart.ts:2\` ignored \`item.quantity\`. Use it like this:

\`\`\`ts
// Two of them, at 4.50 each.
const due: number = total([{ name: 'rope', price: 4.5, quantity: 2 }]);
\`\`\`

- [x] Fix the total`;

const LOOKS = [
  ['light', 260],
  ['dark', 600],
  ['highContrast', 260],
];

test('every state is accessible in light, dark and high contrast', { timeout: 300_000 }, async ({ editor, box }) => {
  box.write('src/cart.ts', CART);
  const looks = [
    call('list_files', { path: 'src' }),
    call('search_files', { pattern: 'total' }),
    call('read_file', { path: 'src/cart.ts' }),
    call('read_file', { path: 'src/missing.ts' }),
  ];
  const script = inOrder([
    { text: 'I will look at the cart first.', calls: looks.flatMap(({ calls }) => calls) },
    call('run_command', { command: 'exit 3' }),
    call('edit_file', { path: 'src/cart.ts', edits: [EDIT] }),
    { text: ANSWER },
    { ...call('write_file', { path: 'drag.py', content: sampleFile(100_000) }), pace: 20 },
    { status: 401, body: { error: { message: 'The key is not valid.' } } },
    cutWrite(),
  ]);
  await editor.open({ script });
  await editor.says('lists the commands');
  await inspect(editor, 'empty');

  await editor.send('Why is the total wrong?');
  await editor.button('Accept').click();
  await editor.button('Review').waitFor();
  const command = editor.cards('done').filter({ hasText: 'Exit code 3' });
  expect(await command.getByRole('img').getAttribute('aria-label')).toBe('Did not succeed');
  await inspectInEach(editor, 'approval', LOOKS);

  await editor.button('Accept').click();
  await editor.view.locator('.markdown .hljs-keyword').first().waitFor();
  await editor.button('src/cart.ts:2').click();
  await editor.page.locator('.statusbar').getByText('Ln 2, Col 1').waitFor();
  await editor.button('Insert at the cursor').click();
  await editor.page.locator('.editor-instance').getByText('rope').waitFor();
  await editor.button(/1 file changed/).click();
  // Changing the theme is slow, so each round begins where the last one ended.
  await inspectInEach(editor, 'answer', LOOKS.toReversed());

  await editor.send('Write the drag tables.');
  await editor.says(/characters\/s/);
  await editor.screenshot('look-streaming');
  await editor.button('Stop').click();
  await editor.send('Try again.');
  await editor.button('Model and key…').waitFor();
  await inspect(editor, 'error');
  await editor.button('Retry').click();
  await editor.dialog.waitFor();
  await inspectInEach(editor, 'cut-off', LOOKS);
});
