// Loaded into a real process: on SIGUSR2, writes the size of its live heap, and of the compiled code in it, to a file named by its pid.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const v8 = require('node:v8');
const vm = require('node:vm');

v8.setFlagsFromString('--expose-gc');
const collect = vm.runInNewContext('gc');

process.on('SIGUSR2', () => {
  collect();
  const {code_and_metadata_size: code, bytecode_and_metadata_size: bytecode} = v8.getHeapCodeStatistics();
  const sizes = {heapMb: process.memoryUsage().heapUsed / 2 ** 20, codeMb: (code + bytecode) / 2 ** 20};
  fs.writeFileSync(path.join(os.tmpdir(), `heap-${process.pid}`), JSON.stringify(sizes));
});
