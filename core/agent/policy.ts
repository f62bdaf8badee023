import type { Settings } from '../protocol/settings';

const REASONS = {
  plan: 'Plan mode is on, so nothing can be changed or run until the user leaves it.',
  untrusted: 'This workspace is not trusted, so nothing can be changed or run.',
};

export function refuseIfReadOnly({ readOnly }: Settings): void {
  if (readOnly) throw new Error(REASONS[readOnly]);
}
