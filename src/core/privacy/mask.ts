const MASK = '***';
const CONTEXT_ARGUMENTS = 9;

/** A name holds a secret when its last word is one of these: `--hf-token`, but not `--token-budget`. */
const SECRET_NAME =
  /(token|secret|password|passwd|passphrase|passcode|sshpass|credentials?|(api|access|secret|private|account|license|auth)key|authorization|cookie|signature)$|(^|[^a-z])(key|pass|pwd|pw|auth|pat|sig|dsn|bearer|creds|jwt)$/;
/** These give a secret away wherever they stand: `DB_PASSWORD_PROD`, `HF_TOKEN_2`, `--api-keys`. */
const SECRET_WORD =
  /(^|[^a-z])(password|passwd|secret|(api|access|private)[-_]?key|(hf|api|auth|access)[-_]token)s?([^a-z]|$)/;
/** Names of what only leads to a secret. */
const ABOUT_A_SECRET = /[^a-z](file|path|dir|name|env|stdin|length|type)$/;
/** Names that end like a secret's and are everyday settings of a model. */
const HARMLESS_NAME =
  /(^|[^a-z])((pad|eos|bos|unk|sep|cls|mask|per)[-_]token|(text|label|image|input|output|target|sort|metric|cache)[-_]key|(forward|backward|single|first|second)[-_]pass)$/;

/** Tokens that their issuers made recognisable. */
const TOKEN_SHAPES = new RegExp(
  `(?<![\\w-])(${[
    /hf_[A-Za-z0-9]{20,}/,
    /(gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|wandb_v1_|npm_|pypi-|sk-|[sr]k_live_)[\w-]{20,}/,
    /(gsk_|r8_)[A-Za-z0-9]{30,}/,
    /(dckr_pat_|nvapi-|pplx-|AGE-SECRET-KEY-)[\w-]{20,}/,
    /(AKIA|ASIA)[A-Z0-9]{16}/,
    /(AIza|ya29\.)[\w-]{30,}/,
    /dapi[0-9a-f]{32}/,
    /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^]*/;
/** To the last `@` before the path, or past a `/` that is in a password and not after a port. */
const URL_CREDENTIALS = /(:\/\/)(?:[^\s/]{1,2048}|[^\s/:]{1,256}:(?!\d+\/)[^\s@]{1,256})@/g;
/** The same without a scheme, as Go's and Oracle's drivers take it, but not `image:tag@sha256:…`. */
const BARE_CREDENTIALS = /((?:^|[\s="'])[\w.-]{1,64}:)[^\s/@]{1,256}(?=@(?!sha\d)\w)/g;
/** Whoever has such an address may post to it. */
const WEBHOOK =
  /(hooks\.slack\.com\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)[^\s"']+/g;
/** Two numbers are Docker's user and group. */
const USER_AND_PASSWORD =
  /((?:^|\s)(?:-u ?|(?:--user|--proxy-user)[ =])(?!\d+:\d+(?:\s|$))[^\s:]{1,256}:)\S+/g;
const AUTH_SCHEME = /\b((?:Bearer|Authorization: ?[a-z-]{1,16}) )[^\s"']+/gi;
const COOKIES = /\b(Cookie: ?)[^\s;]+(?:; ?[\w.-]+=[^\s;"']*)+/gi;
/** Programs that take a secret without naming it. */
const LOGIN =
  /\b(wandb login (?:--\S+ ){0,4}(?!-)|(?:sshpass|(?:docker|podman) login)(?: \S+){0,4}? -p ?|mysql\w{0,8}(?: \S+){0,8}? -p|redis-cli(?: \S+){0,8}? -a )\S+/g;
/** A call to log in, and what is piped to a program that reads a password. */
const LOGIN_CALL = /\b(login\(\\?["'])[^"'\\]+/g;
const PIPED = /\b(echo (?:-n )?)[^|]{1,512}?(?= ?\|[^|]{0,256}(?:--password-stdin|sudo -S))/g;
/** A setting and its value as two words, as yacs and `aws configure set` take them. */
const SETTING =
  /(?<=^|\s)(\w[\w.]{0,64}[._](?:token|password|secret|(?:api|access)_?key)|(?:add-)?authtoken) +(?![-=:])\S+/gi;
/** `name=`, `name: `, `"name": `, `["name"] = `, `--name ` or `"--name", `. */
const NAME =
  /(?<![\w.-])(?:([\w.-]+)(?:\\?["']\]?)?(?: ?= ?|: ?)|(-[\w.-]+)(?: +|["'], ?)(?!["']?--))/g;
/** A query's value ends at `&`; anywhere else that may be part of a password. */
const VALUE = {
  inQuery: /[^\s&]+/y,
  elsewhere:
    /"[^"\\]*(?:\\.[^"\\]*)*"|\\"[^"]*"|'[^']*'|(?:[A-Za-z-]{1,16} (?=\*\*\*)|Basic |Token )?\S+/y,
};

function isSecretName(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
  if (SECRET_NAME.test(words)) return !HARMLESS_NAME.test(words);
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words);
}

function maskNamedValues(line: string): string {
  let masked = '';
  let done = 0;
  for (const { 0: lead, 1: key, 2: flag, index } of line.matchAll(NAME)) {
    if (index < done || !isSecretName(key ?? flag ?? '')) continue;
    const value = /[?&]/.test(line[index - 1] ?? '') ? VALUE.inQuery : VALUE.elsewhere;
    value.lastIndex = index + lead.length;
    if (!value.test(line)) continue;
    masked += line.slice(done, index + lead.length) + MASK;
    done = value.lastIndex;
  }
  return masked + line.slice(done);
}

/** Hides what looks like a token or a password in a command line whose arguments are joined by spaces. */
export function maskCommandLine(line: string): string {
  return maskNamedValues(
    line
      .replace(PRIVATE_KEY, MASK)
      .replace(URL_CREDENTIALS, `$1${MASK}@`)
      .replace(BARE_CREDENTIALS, `$1${MASK}`)
      .replace(WEBHOOK, `$1${MASK}`)
      .replace(COOKIES, `$1${MASK}`)
      .replace(USER_AND_PASSWORD, `$1${MASK}`)
      .replace(AUTH_SCHEME, `$1${MASK}`)
      .replace(LOGIN, `$1${MASK}`)
      .replace(LOGIN_CALL, `$1${MASK}`)
      .replace(PIPED, `$1${MASK}`)
      .replace(SETTING, (words, name: string) => (isSecretName(name) ? `${name} ${MASK}` : words))
      .replace(TOKEN_SHAPES, MASK),
  );
}

/** The same for separate arguments, where a secret is hidden whole even if it holds spaces. */
export function maskArguments(args: readonly string[]): string[] {
  return args.map((argument, index) => {
    const name = /^([\w.-]+)=/.exec(argument)?.[1];
    if (name && isSecretName(name)) return `${name}=${MASK}`;
    const previous = args[index - 1] ?? '';
    const isValue = /^-[\w.-]+$/.test(previous) && !argument.startsWith('--');
    if (isValue && isSecretName(previous)) return MASK;
    // Some secrets are known only by the words before them.
    const lead = `${args.slice(Math.max(0, index - CONTEXT_ARGUMENTS), index).join(' ')} `;
    const [maskedLead, both] = [maskCommandLine(lead), maskCommandLine(lead + argument)];
    return both.startsWith(maskedLead) ? both.slice(maskedLead.length) : maskCommandLine(argument);
  });
}
