import { anthropic } from './anthropic.wire';
import { conformance } from './suite';

conformance(anthropic);
