export const refreshSettings = {};
