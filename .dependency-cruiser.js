/** What each layer may import besides itself. */
const LAYERS = {
  shared: [],
  core: ['shared'],
  node: ['core', 'shared'],
  cli: ['node', 'core', 'shared'],
  main: ['preload', 'node', 'core', 'shared'],
  preload: ['shared'],
  renderer: ['core', 'shared'],
};

const rules = [
  ...Object.entries(LAYERS).map(([layer, below]) => ({
    name: `${layer}-imports-downwards`,
    from: { path: `^src/${layer}/` },
    to: { path: '^src/', pathNot: `^src/(${[layer, ...below].join('|')})/` },
  })),
  {
    name: 'only-main-and-preload-import-electron',
    from: { pathNot: '^src/(main|preload)/' },
    to: { path: '(^|/)node_modules/electron/' },
  },
  {
    name: 'browser-code-imports-no-node-built-ins',
    from: { path: '^src/(shared|core|preload|renderer)/' },
    to: { dependencyTypes: ['core'] },
  },
  {
    name: 'source-imports-no-tooling',
    from: { path: '^src/' },
    to: { path: '^(scripts|bench|e2e|test|lab)/' },
  },
  {
    name: 'no-cycles',
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
  },
  { name: 'no-unresolved-imports', from: {}, to: { couldNotResolve: true } },
];

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    exclude: '^src/.*\\.test\\.ts$',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
    },
  },
};
