import * as z from 'zod/mini';
import { describeProgress } from '../session/wording';
import { defineTool } from './tool';

const MAX_TASKS = 50;
const MAX_TASK_LENGTH = 300;

export const updateTasks = defineTool({
  name: 'update_tasks',
  traits: { kind: 'read', title: 'Update tasks', compact: true },
  description: 'Replace your task list. Use it for work of three steps or more.',
  schema: () =>
    z.object({
      tasks: z
        .array(
          z.object({
            text: z.string().check(z.trim(), z.minLength(1), z.maxLength(MAX_TASK_LENGTH)),
            status: z.enum(['todo', 'doing', 'done']),
          }),
        )
        .check(z.maxLength(MAX_TASKS)),
    }),
  async plan({ tasks }) {
    const summary = tasks.length > 0 ? describeProgress(tasks) : 'Cleared';
    return { effects: [], run: async () => ({ result: { text: `${summary}.`, summary, tasks } }) };
  },
});
