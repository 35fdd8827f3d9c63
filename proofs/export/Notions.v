Module Notions.
  (* A vector is a function of its coordinate. *)
  Notation vector := (Z -> R).

  Fixpoint first_terms (count : nat) (m : Z) (y : Z -> R) : R :=
    match count with
    | O => 0
    | S fewer => first_terms fewer m y + y (m + Z.of_nat fewer)%Z
    end.

  (* y m + ... + y n, which is 0 if n < m. *)
  Definition sum (m n : Z) (y : Z -> R) : R := first_terms (Z.to_nat (n - m + 1)) m y.

  (* The library's [up a] is the least integer above a. *)
  Definition ceil (a : R) : Z := (1 - up (- a))%Z.
  Definition log2 (a : R) : R := ln a / ln 2.
  Definition pow2 (a : R) : R := Rpower 2 a.
End Notions.
