// The two helpers on macOS. Each is one `osascript` that stays running, with a script in JavaScript for Automation.
import * as z from 'zod/mini';
import {Helper} from '../../system/helper.ts';

const TIMEOUT_MS = 3000;

// The bridge to Objective-C gives some numbers as text. 4 is the code for UTF-8.
const SERVE = String.raw`function serve(answer) {
  let input = '';
  for (;;) {
    const data = $.NSFileHandle.fileHandleWithStandardInput.availableData;
    if (Number(data.length) === 0) return;
    input += ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data, 4));
    if (!input.endsWith('\n')) continue;
    $.NSRunLoop.currentRunLoop.runUntilDate($.NSDate.dateWithTimeIntervalSinceNow(0.02));
    const line = JSON.stringify(answer(input)) + '\n';
    $.NSFileHandle.fileHandleWithStandardOutput.writeData($(line).dataUsingEncoding(4));
    input = '';
  }
}`;

// `frontmostApplication` changes only while the run loop runs, which is why `serve` runs it before each answer.
// The idle time is that of the hardware (1), since an event of any type (0xffffffff). None of this needs a permission.
const READ_DESKTOP = `ObjC.import('AppKit');
ObjC.import('CoreGraphics');
serve(() => {
  const login = ObjC.deepUnwrap(ObjC.castRefToObject($.CGSessionCopyCurrentDictionary()));
  const front = $.NSWorkspace.sharedWorkspace.frontmostApplication;
  const id = front.isNil() ? undefined : ObjC.unwrap(front.bundleIdentifier);
  return {
    idleMs: $.CGEventSourceSecondsSinceLastEventType(1, 0xffffffff) * 1000,
    locked: Boolean(login.CGSSessionScreenIsLocked) || Number(login.kCGSSessionOnConsoleKey) === 0,
    front: id ? {id, pid: Number(front.processIdentifier)} : undefined,
  };
});`;

// Each script is compiled once, because compiling again and again is reported to crash `osascript`.
const RUN_APPLESCRIPT = `ObjC.import('Foundation');
const compiled = new Map();
serve((question) => {
  const source = JSON.parse(question);
  if (!compiled.has(source)) compiled.set(source, $.NSAppleScript.alloc.initWithSource(source));
  const result = compiled.get(source).executeAndReturnError(Ref());
  return result.isNil() ? null : ObjC.unwrap(result.stringValue) || '';
});`;

function createHelper<Answer>(script: string, schema: z.ZodMiniType<Answer>): Helper<Answer> {
  const args = ['-l', 'JavaScript', '-e', `${SERVE}\n${script}`];
  return new Helper({program: 'osascript', args, schema, timeoutMs: TIMEOUT_MS});
}

/** Tells the idle time, the lock and the application in front. */
export const desktopHelper = createHelper(
  READ_DESKTOP,
  z.object({
    idleMs: z.number().check(z.nonnegative()),
    locked: z.boolean(),
    front: z.optional(z.object({id: z.string(), pid: z.number()})),
  }),
);

// It is a helper of its own, because a script waits for as long as macOS asks the user for the Automation permission.
const appleScriptHelper = createHelper(RUN_APPLESCRIPT, z.nullable(z.string()));

/** The text that a constant AppleScript returns. Undefined when it fails, or when macOS refuses it. */
export async function askAppleScript(source: string): Promise<string | undefined> {
  return (await appleScriptHelper.ask(JSON.stringify(source))) ?? undefined;
}
