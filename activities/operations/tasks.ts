export { setDamagedAside } from './repair.js';
export { checkMap } from './vitals.js';
