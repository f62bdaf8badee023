import { openai } from './openai.wire';
import { conformance } from './suite';

conformance(openai);
