package plan

const findThreads, findItems, findResident = 256, 16, 8
