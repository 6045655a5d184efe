import { damageSuite } from '../store/damage.js';
import { redis } from './engine.js';

damageSuite(redis);
