// A repository's instructions and prompts are sent without being asked for, so a link must not bring other files along.
import type { ConversationHost } from '../host';
import { gitRoot } from '../search/gitRoot';
import { locate } from './locate';
import { contains, realPlaces } from './paths';

/** By link and target, for as long as this process runs. */
const answers = new Map<string, Promise<boolean>>();

/** True for the user's own files and the project's. If `file` leads anywhere else, or to a secret, the user decides. */
export async function maySend(host: ConversationHost, file: string): Promise<boolean> {
  if (contains(host.home, file)) return true;
  const target = await locate(host, file);
  const projects = (await realPlaces(host.roots)).map((root) => gitRoot(root) ?? root);
  if (!target.secret && projects.some((project) => contains(project, target.file))) return true;
  const question = `${file} is a link to ${target.file}. Send that file to the model?`;
  const answer = answers.get(question) ?? host.confirm(question);
  answers.set(question, answer);
  return answer;
}
