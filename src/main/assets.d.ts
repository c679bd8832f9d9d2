declare module '*.png' {
  /** Relative to the bundle. */
  const path: string;
  export default path;
}
