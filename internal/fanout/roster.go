package fanout

import "slices"

// A roster is a set of subscriptions, in no order. Each member keeps its own
// position, in the field that place returns.
type roster []*Subscription

func (r *roster) add(s *Subscription, place func(*Subscription) *int32) {
	*place(s) = int32(len(*r))
	*r = append(*r, s)
}

func (r *roster) remove(s *Subscription, place func(*Subscription) *int32) {
	members, last := *r, len(*r)-1
	members[*place(s)] = members[last]
	*place(members[last]) = *place(s)
	members[last] = nil
	if *r = members[:last]; last > 8 && last < cap(members)/4 {
		*r = slices.Clone(*r)
	}
}

func placeInAll(s *Subscription) *int32        { return &s.placeInAll }
func placeInCoalescing(s *Subscription) *int32 { return &s.placeInCoalescing }
