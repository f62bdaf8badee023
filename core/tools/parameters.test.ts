import { expect } from 'vitest';
import { inOrder } from '../../test/support/replies';
import { test } from '../../test/support/sandbox';
import { toolSpec, toolsFor } from './toolbox';

test('the built command shows the model the arguments that each tool checks', async ({ box }) => {
  const turns = await box.serve(inOrder([]));
  await box.run();
  expect(turns[0].body.tools.map((tool) => tool.function)).toEqual(toolsFor({ name: 'scripted' }).map(toolSpec));
});
