// A stand-in for `osascript`. It runs a JavaScript helper's real script against a made-up bridge to Objective-C, and it
// recognises our AppleScripts by their text. Usage: node osascript.cjs DESKTOP_FILE ARGUMENTS...
const fs = require('node:fs');
const vm = require('node:vm');

const [desktopFile, ...args] = process.argv.slice(2);
const readDesktop = () => JSON.parse(fs.readFileSync(desktopFile, 'utf8'));
const hang = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
const wrap = (value) => ({value, isNil: () => value === undefined, dataUsingEncoding: () => value});

/** What an AppleScript returns. Undefined when macOS refuses it. */
function runAppleScript(source, wanted) {
  const desktop = readDesktop();
  if (!source.includes('tell application')) return '';
  if (desktop.automation === 'refuses') return undefined;
  if (desktop.automation === 'hangs') hang();
  if (!source.includes('return "found"')) return desktop.tab;
  const front = {id: /application id "(.*?)"/.exec(source)[1], pid: 1};
  fs.writeFileSync(`${desktopFile}.selected`, JSON.stringify({...desktop, front, tab: wanted}));
  fs.renameSync(`${desktopFile}.selected`, desktopFile);
  return 'found';
}

function readQuestion() {
  const buffer = Buffer.alloc(65_536);
  const length = fs.readSync(0, buffer);
  const {helper} = readDesktop();
  if (helper === 'hangs') hang();
  if (helper === 'dies') process.exit(1);
  if (helper === 'prints nonsense') fs.writeSync(1, 'execution error: Error: undefined is not an object\n');
  // The real bridge gives this number as text.
  return {length: String(length), text: buffer.toString('utf8', 0, length)};
}

function createBridge() {
  // As on macOS, the application in front changes only while the run loop runs.
  let {front} = readDesktop();
  return Object.assign((value) => wrap(value), {
    NSFileHandle: {
      fileHandleWithStandardInput: {
        get availableData() {
          return readQuestion();
        },
      },
      fileHandleWithStandardOutput: {writeData: (text) => fs.writeSync(1, text)},
    },
    NSString: {alloc: {initWithDataEncoding: ({text}) => wrap(text)}},
    NSDate: {dateWithTimeIntervalSinceNow() {}},
    NSRunLoop: {currentRunLoop: {runUntilDate: () => ({front} = readDesktop())}},
    NSWorkspace: {
      sharedWorkspace: {
        get frontmostApplication() {
          return {...wrap(front), bundleIdentifier: wrap(front?.id), processIdentifier: front?.pid};
        },
      },
    },
    NSAppleScript: {
      alloc: {
        initWithSource: (source) => ({
          executeAndReturnError() {
            const result = wrap(runAppleScript(source));
            return {...result, stringValue: result};
          },
        }),
      },
    },
    CGEventSourceSecondsSinceLastEventType: () => readDesktop().idleSeconds,
    CGSessionCopyCurrentDictionary: () => readDesktop().login,
  });
}

const source = args[args.indexOf('-e') + 1];
if (args[0] === '-l') {
  fs.appendFileSync(`${desktopFile}.helpers`, `${process.pid}\n`);
  const unwrap = ({value}) => value;
  const ObjC = {import() {}, unwrap, deepUnwrap: unwrap, castRefToObject: wrap};
  vm.runInNewContext(source, {$: createBridge(), ObjC, Ref: () => []});
} else {
  const result = runAppleScript(source, args.at(-1));
  if (result === undefined) console.error('execution error: Not authorized to send Apple events. (-1743)');
  else console.log(result);
  process.exitCode = Number(result === undefined);
}
