export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: number[]): number {
  return sum(values) / values.length;
}

export function median(values: number[]): number {
  const middle = (values.length - 1) / 2;
  return mean(values.toSorted((a, b) => a - b).slice(Math.floor(middle), Math.ceil(middle) + 1));
}

/** By least squares. */
export function slope(points: { x: number; y: number }[]): number {
  const centre = mean(points.map(({ x }) => x));
  return (
    sum(points.map(({ x, y }) => (x - centre) * y)) / sum(points.map(({ x }) => (x - centre) ** 2))
  );
}
