// What the pages' scripts use, and browsers have, but Debian's TypeScript does not know yet.
interface MapConstructor {
  groupBy<K, T>(items: Iterable<T>, keyOf: (item: T, index: number) => K): Map<K, T[]>;
}
interface Array<T> {
  findLast(test: (item: T, index: number) => unknown): T | undefined;
}
