import { storeContract } from '../store/contract.js';
import { createRedisSite } from './redis-site.js';

storeContract(createRedisSite);
