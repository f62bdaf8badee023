// A run with a local model never loads this.
import catalogue from './models.json';

export const { models } = catalogue;
