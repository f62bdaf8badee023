import { expect } from 'vitest';
import { call, inOrder } from '../support/replies';
import { EVERY_LOOK, inspectInEach } from './harness/inspect';
import { test } from './harness/journey';

const PRICE = 'export function total(n: number): number {\n  return n * 2;\n}\n';
const CART = "import { total } from './price';\n\n// The total is shown.\nexport const due = total(3);\n";
const lastResult = (turn) => turn.body.messages.at(-1).content;

test("the model finds and renames a symbol with the editor's TypeScript server, and Undo takes it back", async ({
  editor,
  box,
}) => {
  box.write('tsconfig.json', '{}');
  box.write('price.ts', PRICE);
  box.write('cart.ts', CART);
  const turns = await editor.ask(
    inOrder([
      call('find_symbol', { what: 'definition', symbol: 'total', path: 'cart.ts' }),
      call('find_symbol', { what: 'references', symbol: 'total', path: 'price.ts' }),
      call('ask_user', { question: 'What should total be called?', options: ['sum', 'doubled'] }),
      call('rename_symbol', { path: 'price.ts', line: 1, symbol: 'total', new_name: 'doubled' }),
    ]),
  );
  await editor.button('doubled').waitFor({ timeout: 90_000 });
  await inspectInEach(editor, 'question', EVERY_LOOK);
  await editor.button('doubled').click();
  await editor.button('Accept').click();
  await editor.says('All done.');
  expect(turns.slice(1, 4).map(lastResult)).toEqual([
    'price.ts:1: export function total(n: number): number {',
    expect.stringContaining('cart.ts:4: export const due = total(3);'),
    'The user answered: doubled',
  ]);
  box.expectFile('price.ts', PRICE.replace('total', 'doubled'));
  box.expectFile('cart.ts', CART.replaceAll(/total(?! is)/g, 'doubled'));

  await editor.button(/2 files changed/).click();
  await editor.button('Undo turn: Write the calculator.').click();
  await expect.poll(() => [box.read('price.ts'), box.read('cart.ts')]).toEqual([PRICE, CART]);
});
