export function hex(value: number, digits = 8): string {
  return value.toString(16).padStart(digits, "0");
}

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

export function percent(part: number, whole: number): string {
  return `${((100 * part) / Math.max(1, whole)).toFixed(1)}%`;
}

/** As in "3 ways" and "1 way". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}
