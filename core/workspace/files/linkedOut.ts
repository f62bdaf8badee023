// A repository's instructions and prompts are sent without being asked for, so a link must not bring other files along.
import { yesOrNo } from '../../session/requests';
import type { ConversationHost } from '../host';
import { locate } from './locate';
import { contains, gitRoot, realPlaces } from './paths';

/**
 * True for the user's own files and the project's. If `file` leads anywhere else, or to a secret, the user decides.
 * A path that a project's text names is never taken for the user's own.
 */
export async function maySend(host: ConversationHost, file: string, isOwn = true): Promise<boolean> {
  if (isOwn && contains(host.home, file)) return true;
  const target = await locate(host, file);
  const projects = (await realPlaces(host.roots)).map((root) => gitRoot(root) ?? root);
  if (!target.secret && projects.some((project) => contains(project, target.file))) return true;
  const title = `${file === target.file ? `The project's instructions name ${file}` : `${file} is a link to ${target.file}`}. Send that file to the model?`;
  const asked = async (): Promise<boolean> =>
    (await host.ask({ kind: 'file', title, choices: yesOrNo('Send it', 'Leave it out') })).choice === 'accept';
  const answer = host.links.get(title) ?? asked();
  host.links.set(title, answer);
  return answer;
}
