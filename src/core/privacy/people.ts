// Where text gives away a person's name.

/** Whoever exports. The recording may be somebody else's. */
export interface User {
  name: string | null;
  home: string | null;
  /** Other names of theirs, such as the one from before `sudo`. */
  aliases?: string[];
}

/** Accounts that images and clouds hand out, and folders that stand among homes: they name nobody. */
const NOBODY_IN_PARTICULAR = new RegExp(
  `^(?:${[
    'root admin administrator user users guest nobody default public shared system daemon local home',
    'ubuntu debian centos fedora rocky linux ec2 ec2-user azureuser cloud-user sagemaker-user opc pi',
    'jovyan jupyter colab kaggle runner vscode codespace coder docker git www-data node python conda',
    'mambauser linuxbrew nvidia slurm ray app appuser service worker dev test demo ci build lab ml ai',
    'data dataset datasets model models train trainer training job jobs cache checkpoints logs runs',
    'tmp temp work workspace project projects scratch storage backup cpu gpu disk ssd hdd nvme raid usb',
  ]
    .join(' ')
    .replaceAll(' ', '|')})?\\d*$`,
  'i',
);

const NAME = String.raw`[\p{L}\p{N}_](?:[\p{L}\p{N}_.@+-]{0,62}[\p{L}\p{N}_])?`;
/** A profile's folder on Windows may hold spaces, which only the next backslash tells from prose. */
const SPACED_NAME = String.raw`(?<=\\)${NAME}(?: ${NAME}){1,2}(?=\\)`;
const PATH_START = String.raw`(?<![\p{L}\p{N}_.~>/\\-])`;
const HOMES = String.raw`[\\/]{1,2}(?:homes?|users)\d*[\\/]{1,2}`;

/** A home folder. `top` is set where it begins the path, as in /home/x but not /nfs/home/x. */
export const HOME = new RegExp(
  String.raw`(?:(?<top>${PATH_START}(?:[a-z]:)?${HOMES})|${HOMES})(?<name>${SPACED_NAME}|${NAME})`,
  'giu',
);
export const ROOT_HOME = new RegExp(String.raw`${PATH_START}(?:/var)?/root(?![\w-]|\.\w)`, 'gu');

/** Places that hold a user's name for certain. */
export const USER_NAMES = [
  new RegExp(String.raw`(?<=(?:^|[\s=:"'])~)${NAME}(?=/)`, 'gu'),
  new RegExp(String.raw`(?<=--user(?:[-_]?name)?[ =]|\b(?:USER(?:NAME)?|LOGNAME)=)${NAME}`, 'gu'),
  // An address or a login, but neither mAP@0.5 nor image@sha256:….
  /(?<![\w.+-])\w[\w.+-]{0,63}(?=@(?!sha\d)(?:[a-z][\w-]{0,62}(?::|\.[a-z\d])|\d+(?:\.\d+){3}))/gi,
];

/** Places that usually do, and may hold the name of a data set or a host instead. */
export const LIKELY_USER_NAMES = [
  new RegExp(String.raw`(?<=/(?:scratch\d*|people|u)/)${NAME}`, 'gu'),
  new RegExp(String.raw`(?<=/media/)${NAME}(?=/)`, 'gu'),
  // As macOS names a machine.
  /(?<![\p{L}\p{N}])(?!windows)\p{L}{3,32}(?:s(?=-)|['’]s)(?=[- ](?:macbook|imac|mac|mb[ap]|laptop|desktop|workstation|pc|iphone)\b)/giu,
];

export const namesSomeone = (name: string): boolean =>
  name.length > 1 && !NOBODY_IN_PARTICULAR.test(name);

export function namesIn(text: string): string[] {
  return [
    ...Array.from(text.matchAll(HOME), ({ groups }) => groups?.name ?? ''),
    ...USER_NAMES.flatMap((place) => text.match(place) ?? []),
  ];
}

/** `CORP\ada.byron` and `ada.byron@corp.example` also go by `ada` and `byron`. */
export function spellingsOf(account: string): string[] {
  const name = account.replace(/^.*\\|@.*$/gs, '');
  return [name, ...name.split(/[. ]/).filter((part) => part.length > 2)].filter(namesSomeone);
}
