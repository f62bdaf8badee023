// The build puts this in a file of its own, which a run with a local model never reads.
import catalogue from './models.json';

export const { models } = catalogue;
