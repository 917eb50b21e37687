// Package admission decides whether a write to the HyperConverged is let in.
//
// Mutate and Write.Check are pure, so a file can be checked with no cluster. Register serves them as webhooks, and adds
// what only a cluster can tell: whether the operands accept their new specs, and whether they may be removed.
//
// An update is refused only for what it breaks. What was wrong already becomes a warning, so an object that was stored
// past the webhooks can be mended one field at a time.
package admission
