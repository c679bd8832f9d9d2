interface Window {
  stallwatch: import('../shared/api').StallwatchApi;
}

declare module '*.module.css' {
  const classNames: Record<string, string>;
  export default classNames;
}

declare module '*.css';
