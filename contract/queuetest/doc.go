// Package queuetest is the contract for work queues: items are added, at once or
// after a delay, and workers get them and say when they are done.
//
// The checker plays the producers and the workers. By default it expects what a
// controller's queue does: an item that is added several times before a worker gets it
// is handed out once, and one that is added while a worker holds it is handed out again
// when that worker is done. A plain queue of jobs sets [Target.KeepsDuplicates].
//
// These are all accepted:
//   - Items are handed out in any order.
//   - Of several delays for one item, the later ones may be dropped.
//   - Len counts the items that are ready, and may count those that are delayed, or
//     that wait for a worker to be done with them.
//   - A shutdown may drop the delayed items, and those that are added as or after it begins.
//   - After a shutdown, a worker may be kept waiting for an item that another still holds.
//
// Add must not wait for room, so give a bounded queue room for 100 items.
package queuetest
