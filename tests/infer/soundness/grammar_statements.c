/* Accesses, loops, calls and other statements. A kernel's body is $F. */
#include "grammar.h"

/* Threads work together only here, before they have gone far apart. */
static const grammar_rule bodies[] = {
    {24, "$T @@x = $M; $B"},
    {16, "$T @@x = $M; $T @@y = $E; $B"},
    {8, "#T @@x = $M; #T @@y = $M; if (@x >= n || @y >= m) return; #T @@i = @y * n + @x; $B"},
    {16, "$T @@x = $M; $T @@y = $L; $T @@v = $E; $J $J $P[$V] = 1; KEEP($P[$V + $V]);"},
    {1, "int @@x = $M; int @@y = __shfl_sync(LANES, (int)$E, $U); $B"},
    {2, "int @@x = $M; int @@y = $E; int @@v = @y + __shfl_sync(LANES, @y, $N - 1); $B"},
    {1, "int @@x = $M; int @@y = __shfl_sync(LANES, @x / 32 + ($C), 0); $B"},
    {1, "int @@x = $M; if ($C) @x = $E; __syncwarp(); int @@y = __shfl_up_sync(LANES, @x, "
        "$N, 8); "
        "if (@x $R @y) { $B }"},
    {1, "int @@x = table[$M & 63] + $M; int @@y = @x - __shfl_xor_sync(LANES, @x, $N); $B"},
    {1, "int @@x = $M; $Q for (int @i = 0; @i < ($U & 7); @i++) { "
        "@x += __shfl_xor_sync(LANES, @x, 1) + $Z; } $B"},
    {1, "int @@x = $M; if ($C) return; int @@y = __shfl_sync(LANES, (int)$E, "
        "__ffs(__activemask()) - 1); $B"},
    {1, "int @@x = $M; int @@y = __shfl_down_sync(LANES, @x, $N); $B"},
    {1, "int @@x = $M; int @@y = __shfl_xor_sync(LANES, (int)$U, 1); $B"},
    {1, "int @@x = $M; int @@y = __popc(__ballot_sync(LANES, $C)); $B"},
    {1, "int @@x = $M; if (__any_sync(LANES, $C)) { $B }"},
    {1, "int @@x = $M; int @@y = __syncthreads_count($C); if (__syncthreads_or($C)) { $B }"},
    {1, "int @@x = $M; __shared__ int @s[64]; @s[threadIdx.x & 63] = $E; __syncthreads(); "
        "int @@y = @s[$L & 63]; $B"},
    {1, "int @@x = $M; __shared__ int @s; @s = $E; __syncthreads(); int @@y = @s; $B"},
};

static const grammar_rule accesses[] = {
    {16, "$P[$I] = 1;"},
    {14, "KEEP($P[$I]);"},
    {3, "$X"},
    {2, "$X $X"},
    {1, "{ __shared__ int4 @s; copy_async(&@s, (int4 *)tally + ($I), $U & 15); }"},
    {1, "if (threadIdx.x == 0) printf(\"%d %s\", (int)$V, (const char *)($P + $I));"},
    {2, "$P[$I] += 1;"},
    {2, "{ $T @i = $I; if (@i >= 0 && @i < $U) $P[@i] = 1; }"},
    {1, "KEEP(#P[#I - 1] + #P[#I] + #P[#I + $U]);"},
    {1, "((u8 *)$P)[$I] = 1;"},
    {1, "KEEP(((i16 *)$P)[$I]);"},
    {1, "((float *)$P + $U)[$I] = 1;"},
    {1, "KEEP(__ldg($P + $I));"},
    {1, "((int3 *)$P)[$I].z = 1;"},
    {1, "((int2 *)tally)[$I] = make_int2(1, 2);"},
    {1, "{ int4 @q = ((int4 *)tally)[$I]; KEEP(@q.x + @q.y + @q.z + @q.w); }"},
    {1, "if ((u64)#P % 16 == 0) ((int4 *)#P)[#I] = make_int4(1, 2, 3, 4); else #P[#I] = 1;"},
    {1, "((int4 *)((u64)$P & ~15ull))[$I] = make_int4(1, 2, 3, 4);"},
    {1, "*(int *)(((u64)($P + $I) + 31) & ~31ull) = 1;"},
    {1, "*(int *)((char *)$P + (i64)($I) * ($U * 4)) = 1;"},
    {1, "memset($P + $I, 0, $U & 15);"},
    {1, "memcpy($P + $I, $P + $V, 12);"},
    {1, "($C ? $P : $P + $U)[$I] = 1;"},
    {1, "if (optional) optional[$I] = 1;"},
    {1, "KEEP((optional ? optional : $P)[$I]);"},
    {1, "rows.at[$E & 1][$I] = 1;"},
    {1, "KEEP(rows.at[1][$I]);"},
    {1, "variable[($I) & 255] = 1;"},
    {1, "store_if($C, $P + $I);"},
    {1, "{ int @l[2] = {}; *($C ? @l + 1 : $P + $I) = $N; $P[$V + @l[1]] = 1; }"},
    {1, "{ __shared__ int @s[4]; KEEP(*($C ? @s : $P + $I)); }"},
};

/* These touch no array, so they can be long and still leave one access to be judged alone. */
static const grammar_rule computations[] = {
    {8, "$V = $E;"},
    {6, "$V += $G;"},
    {6, "$J $J"},
    {8, "if ($C) { $J }"},
    {6, "if ($C) { $J } else { $J }"},
    {3, "if ($C) { if ($C) return; $J }"},
    {2, "if ($C) { $J } else if ($C) { $J } else { return; }"},
    {4, "$Q for ($T @@i = $L; @i < $W; @i += $G) { $J }"},
    {3, "$Q for (int @i = 0; @i < $W; @i++) { $J if ($C) break; $J }"},
    {2, "$Q for (int @i = 0; @i < $N; @i++) { if ($C) continue; $J }"},
    {2, "$Q while (#V $R $W) { #V += $G; if ($C) { $J } }"},
    {2, "{ auto @t = #V; $J if (@t $R #V) { $J } }"},
    {1, "{ int @t = table[$L & 63]; if (@t $R $U) { $V += @t; } }"},
    {1, "$Q for (int @i = 0, @t = 0; @i < $W; @i++) { int @s = table[@i & 63]; $V += @s - @t; "
        "if (@s < @t) { $J } @t = @s; }"},
    {1, "{ bool @f = $C; $Q for (int @@i = 0; @i < 12; @i++) { @f ^= $C; } "
        "if (@f) { $J } else { $J } }"},
    {1, "{ int @s = 0, @t = 0; if (tangled(#V, $U)) { @s = opaque(#N); } "
        "if (tangled(#V + 1, $U)) { @t = opaque(#N); } $V += @s - @t; }"},
    {1, "$Q for (int @i = 0; @i < $W; @i++) { if (tangled($V + @i, $U)) { $V += $N; } }"},
    {1, "$Q do { $J } while (table[++$V & 63] > $N);"},
};

static const grammar_rule blocks[] = {{8, "$S"}, {3, "$S $A"}, {2, "$S $S"}};

static const grammar_rule statements[] = {
    {16, "$A"},
    {24, "{ $O }"},
    {8, "if ($C) { $B }"},
    {4, "if ($C) { $B } else { $B }"},
    {4, "if ($C) return; $S"},
    {8, "$T @@v = $E; $S"},
    {5, "$J $S"},
    {3, "if ($C) #V = $E; $P[#V] = 1;"},
    {1, "$T @@v = $E; if (@v < 0) @v += #U; else if (@v >= #U) @v -= #U; $A"},
    {1, "$T @@v = $L; if ($C) { $A @v += $U; } if ($C) { @v = $E; } if ($C) { @v *= $K; } $A"},
    {1, "bool @f = $C; $V += $G; if (@f) { $B }"},
    {1, "bool @f = false; if ($C) { $A @f = $C; } if (!@f) { $B }"},
    {1, "if ($C && $C && $C) __trap(); $A"},
    {1, "$T @@v = $L; switch ((int)$E % 5) { case 0: @v += $U; case 1: { $A } break; "
        "case 3: @v = $E; break; case -1: return; default: @v -= $N; } $A"},
    {1, "int @@v = 0; switch ($E & 7) { case 0: @v = $K; break; case 1: @v = $K; break; "
        "case 2: @v = $K; break; case 3: @v = $K; break; case 4: @v = $K; break; "
        "case 6: @v = $K; } $A"},
    {1, "{ if ($C) goto @skip; { $B } $V += $G; @skip:; $A }"},
    {1, "int @@v = $L + PTX32(\"t: .branchtargets x, y, x, z; mov.b32 %0, %2; brx.idx %1, t; "
        "x: add.s32 %0, %0, $N; y: shl.b32 %0, %0, 1; z:\")($E & 3, $L, 0); $A"},
    /* More than the analysis has room for */
    {1, "int @@v = $L; \n#pragma unroll\n for (int @@i = 0; @i < 24; @i++) { "
        "@v += opaque((int)$E + @i) / (@i + 2); } $A"},
    {1, "$T @@v = $L; \n#pragma unroll\n for (int @i = 0; @i < 70; @i++) { "
        "@v = opaque(@v) * $N % 1000 + ($C); } $A"},
    {1, "int @@v = $V + ((const i8 *)constants)[$L & 31] + ((const i16 *)constants)[$L & 15] + "
        "constants[$L & 7] + ((const i8 *)&steps)[$L & 15]; KEEP(table[@v & 1]); $P[$M + $U] = 1;"},
    /* Local memory */
    {1, "#T @l[4] = {(#T)$E, (#T)$L, (#T)$K, (#T)$U}; #T @@v = @l[$E & 3]; $A"},
    {1, "int @l[4] = {(int)$L, 1, 2, (int)$U}; @l[$E & 3] = $E; int @@v = @l[$N & 3]; $A"},
    {1, "int @l[3] = {}; if ($C) @l[m & 1] = $E; int @@v = @l[n & 1]; $A"},
    {1, "const int @l[5] = {-$N, $N, 0, 100, -1000}; int @@v = $V + @l[(u32)$E % 5]; $A"},
    {1, "int *@l[2] = {$P, $P + $U}; @l[$E & 1][$I] = 1;"},
    {1, "union { i64 whole; int half[2]; u16 part[4]; i8 byte[8]; } @o; @o.whole = $E; "
        "@o.part[$U & 3] = $L; int @@v = @o.half[$U & 1] + @o.byte[$U & 7]; $A"},
    {1, "int @l[2] = {(int)$E, (int)$L}; ((u8 *)@l)[$L & 7] = $N; int @@v = @l[0]; $A"},
    {1, "int @l[2] = {(int)$E, (int)$L}; int @@v = ((i16 *)@l)[$U & 3]; $A"},
    {1, "$T @@v = $L; auto @@y = @v; *($C ? &@v : &@y) += $U; $A"},
    {1, "step_list @l = steps; @l.at[$U & 3] += $V; int @@v = @l.at[$U & 3]; $A"},
    {1, "int @l[2] = {(int)$E, (int)$L}, @k[2] = {(int)$U, (int)$E}; "
        "int @@v = opaque($C ? @l : @k)[$L & 1]; $A"},
    {1,
     "int @l[2] = {(int)$E, (int)$L}; int @@v = opaque($C ? @l : $C ? constants : table)[1]; $A"},
    {1, "int @l[2] = {(int)$E, 0}, @k[2] = {}; int *@p[2] = {@l, @k}; *@p[$L & 1] = $L; "
        "int @@v = @l[0] + @k[0]; $A"},
    {1,
     "__align__(16) i64 @l[4] = {0, $N, 0, -$N}; @l[0] = (i64)(@l + 2); i64 @@v = second_of(@l); "
     "$A"},
    /* Calls */
    {2, "struct @F { CALLED void run(PARAMETERS, #T given) @{ #T @@x = given; $B } }; "
        "@F::run(ARGUMENTS, $E); if ($C) @F::run(ARGUMENTS, $L);"},
    {1, "struct @F { CALLED #T get(PARAMETERS, #T given) @{ #T @@x = given; if ($C) return $E; "
        "return $E; } }; #T @@v = @F::get(ARGUMENTS, $E); $A"},
    {1, "struct @F { CALLED void set(PARAMETERS, #T &out) @{ #T @@x = out; if ($C) return; "
        "out = $E; } }; #T @@v = $L; @F::set(ARGUMENTS, @v); $A"},
    {1, "struct @F { CALLED void mix(#T *x, #T *y) { *x += $N; *y *= 2; *x += *y; } }; "
        "#T @@y = $L; #T @@v = $L; @F::mix(&@v, $C ? &@v : &@y); $A"},
    {1, "struct @F { int *p; #T i; i8 j; CALLED @F next(@F s) { s.p += s.j; s.i += $K; "
        "return s; } }; @F @s = @F::next({$P, (#T)$E, (i8)$L}); @s.p[@s.i] = 1;"},
    {1, "struct @F { int *p; #T i; __device__ __noinline__ void put() { p[i] = 1; i += $K; } }; "
        "@F @s = {$P, (#T)$E}; @s.put(); if ($C) @s.put(); @s.put();"},
    {1, "struct @F { CALLED void move(int **p, #T by) { *p += by; } }; int *@p = $P; "
        "@F::move(&@p, $E); KEEP(*@p);"},
    {1, "struct @F { CALLED int up(int x) { return x + $N; } CALLED int down(int x) { "
        "return x / $D; } }; int @@v = opaque($C) ? $L : ($C ? @F::up : @F::down)($E); $A"},
    {1, "struct @F { CALLED void put(int *p, int *i) { p[*i] = 1; *i += $N; } "
        "CALLED void get(int *p, int *i) { KEEP(p[*i]); } }; int @@v = $E; "
        "($C ? @F::put : @F::get)($P, &@v); $A"},
    {1, "struct @F { CALLED void walk(int *p, int i, int left, int *out) { if (left <= 0) return; "
        "walk(p, i + $K, left - 1, out); p[i] = 1; *out += $N; } }; int @@v = $L; "
        "@F::walk($P, $E, $L & 3, &@v); $A"},
    {1, "struct @F { CALLED int sum(int x, int left) { return left <= 0 ? x : "
        "sum(x + $N, left - 1) - sum(1, left - 2); } }; int @@v = @F::sum($E, $U & 3); $A"},
};

static const grammar_rule steps[] = {
    {8, "1"},
    {5, "$N"},
    {4, "$U"},
    {3, "blockDim.x * gridDim.x"},
    {2, "(int)blockDim.x"},
    {1, "-$N"},
    {1, "$L"},
    {1, "(0x10000000 * $N + $Z)"},
    {1, "(4096 * $N + $Z)"},
    {1, "(16 * $N + $Z)"},
};

static const grammar_rule bounds[] = {
    {8, "$U"}, {4, "$N"}, {3, "$V + $N"}, {2, "$V + $U"}, {3, "$E"}};

static const grammar_rule unrollings[] = {
    {5, ""},
    {6, "\n#pragma unroll 1\n"},
    {2, "\n#pragma unroll 2\n"},
    {1, "\n#pragma unroll 3\n"},
};

static const grammar_rule loop_bodies[] = {
    {14, "$A"},
    {8, "$B"},
    {3, "$A $J"},
    {2, "$J $A"},
    {2, "if ($C) break; $S"},
    {2, "$S if ($C) break;"},
    {2, "if ($C) continue; $S"},
    {1, "if ($C) { $A break; }"},
    {1, "$A if ($C) return;"},
    {1, "$A if ($C) continue; $V += $G;"},
    {1, "if (#V == $U) #V += $G; $A"},
};

/* Each is put in a block of its own. */
static const grammar_rule loops[] = {
    {8, "$Q for ($T @@i = 0; @i < $W; @i++) { $Y }"},
    {8, "$Q for ($T @@i = $L; @i < $W; @i += $G) { $Y }"},
    {5, "$T @@i = $L; $Q for (; @i $R $W; @i += $G) { $Y } $A"},
    {3, "$Q for ($T @@i = $W; @i $R $L; @i -= $G) { $Y }"},
    {3, "$T @@v = $L; $Q for ($T @@i = 0; @i < $W; @i++, @v += $G) { $Y } $A"},
    {2, "$Q for (int @@i = -#N; @i <= #N; @i++) { $Y }"},
    {2, "$T @@i = $L; $Q do { $Y } while ((@i += $G) $R $W); $A"},
    {1, "$T @@i = $W; $Q while (@i--) { $Y } $A"},
    {1, "$Q for (#T @@i = #L; @i != (#T)(#L + $U * #G); @i += #G) { $Y }"},
    {1, "$Q for ($T @@i = $L; @i != $W; @i += $N) { $Y }"},
    {1, "$Q for (u8 @@i = $L; @i != (u8)$U; @i += $N) { $Y }"},
    {1, "$Q for (i8 @@i = $L; @i $R (i8)$U; @i += $G) { $Y }"},
    {1, "$Q for (u16 @@i = $L; @i <= (u16)$U; @i += 1000 * $N) { $Y }"},
    {1, "$Q for (u32 @@i = $L; @i < 0u - $U; @i += 0x10000000 * $N + $Z) { $Y }"},
    {1, "$Q for (u32 @@i = $W; @i < $U; @i -= $N) { $Y }"},
    {1, "$Q for (int @@i = 0x7ffffff0 + ($L & 7); opaque(@i) $R $U; @i = opaque(@i) + $N) { $Y }"},
    {1, "$Q for ($T @@i = $L; @i < $W && $C; @i += $G) { $Y }"},
    {1, "$Q for ($T @@i = $L; @i < $W || @i < $U; @i += $G) { $Y }"},
    {1, "$Q for ($T @@i = $L; $C; @i += $G) { $Y }"},
    {1, "$Q for ($T @@i = 0; @i * @i < $W; @i++) { $Y }"},
    {1, "$Q for ($T @@i = $L; @i / $D $R $U; @i += $G) { $Y }"},
    {1, "$Q for ($T @@i = $L; @i % $D != 0; @i += $N) { $Y }"},
    {1, "#T @@j = $W; #T @@i = $L; $Q for (; @i < @j; @i += $N, @j -= $N) { $Y } $A"},
    {1, "$Q for (int @@i = 0; @i < $W; @i++) { $Q for (int @@j = @i; @j $R $W; @j += $G) { $Y } }"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $N; @i++) { $Q for (int @j = 0; @j < $W; @j++) { "
        "$A @v += $G; } @v += $U; } $A"},
    {1, "$T @@i = $L; $Q for (; @i < $W; @i++) { $Q for (int @@j = 0; @j < $W; @j++) { "
        "if ($C) goto @out; $A } } @out:; $A"},
    /* Steps that are not constant, or are so only at first */
    {2, "i64 @@v = (#T)$L; $Q for (int @i = 0; @i < $W; @i++) { $P[@v] = 1; @v = (#T)(@v + $G); }"},
    {2, "int @@v = $L & 255; $Q for (int @i = 0; @i < $W; @i++) { $A @v = (u8)(@v + $N * 8); } $A"},
    {1, "$T @@i = $L; $Q for (; @i < $W; @i *= 2) { $Y } $A"},
    {1, "$Q for ($T @@i = 1; @i < $W; @i <<= $N) { $Y }"},
    {1, "$Q for ($T @@i = $W; @i > 0; @i >>= 1) { $Y }"},
    {1, "$Q for ($T @@i = $E; @i != 0; @i /= $D) { $Y }"},
    {1, "$Q for (u32 @@i = $E; @i; @i &= @i - 1) { $Y }"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $W; @v += @i++) { $Y } $A"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A @v = $E; } $A"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A @v += @i < $U ? $G : $G; } $A"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A if (++@v >= $U) @v = 0; } $A"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A @v = (@v + $G) % $U; } $A"},
    {1, "$T @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A @v = $U - @v; } $A"},
    {1, "int @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A @v = min(@v + $N, (int)$U); } $A"},
    {1, "#T @x = #L, @y = #L; #T @@v = #L; $Q for (int @i = 0; @i < $W; @i++) { $A @v = @y; "
        "@y = @x; @x += $G; } $A"},
    {1, "#T @y = $L; #T @@v = $L; $Q for (int @i = 0; @i < $W; @i++) { $A #T @t = @v; @v = @y; "
        "@y = @t + $Z; } $A"},
    /* What is carried out of a loop */
    {1, "$T @v = $K; $Q for ($T @@i = $L; @i < $W; @i += $G) { if ($C) @v = @i; } $P[@v] = 1;"},
    {1, "$T @@i = $L; $Q for (; @i < $W; @i++) { if (table[@i & 63] == $N) break; } $A"},
    {1, "int @@v = 0; $Q for (int @@i = 0; @i < $W; @i++) { if ($C) @v++; } $A"},
    {1, "bool @f = false; $Q for (int @@i = 0; @i < $W; @i++) { if ($C) @f = true; } "
        "if (@f) { $A } else { $A }"},
    {1, "bool @f = true; $Q for (int @@i = 0; @i < $W; @i++) { @f = @f && $C; } if (@f) { $A }"},
    {1, "bool @f = $C; $Q for (int @@i = $L; @i < $W; @i++) { if (@f) { $A } @f = $C; }"},
    {1, "bool @f = true; $Q for (int @@i = 0; @i < $W; @i++) { if (@f) { $A } @f = !@f; }"},
    {1, "bool @f = true; $T @@i = $L; $Q while (@f) { @f = @i < $W; $A @i += $G; } $A"},
    {1, "$Q for (int @@i = table[$V & 63]; @i < table[$V & 31]; @i++) { $Y }"},
    {1, "int @l[4] = {}; $Q for (int @@i = 0; @i < $W; @i++) { @l[@i & 3] = $E; } "
        "$P[@l[$U & 3]] = 1;"},
    {1, "int @l[2] = {(int)$L, 0}; $Q for (int @i = 0; @i < $W; @i++) { $P[@l[m & 1]] = 1; "
        "@l[n & 1] += $G; }"},
    /* Pointers */
    {1, "$Q for (int *@p = #P + $L; @p < #P + $W; @p += $G) { *@p = 1; }"},
    {1, "int *@p = #P + #V, *@end = @p + ($U & 31); $Q while (@p != @end) { KEEP(*@p++); } "
        "*@p = 1;"},
    {1, "int *@p = $P + $V; $Q for (int @@i = 0; @i < $W; @i++, @p += $G) { if ($C) *@p = 1; } "
        "KEEP(*@p);"},
    {1, "int *@p = $P, *@q = $P; $Q for (int @@i = 0; @i < $W; @i++) { @p[$I] = @q[$I]; "
        "int *@t = @p; @p = @q; @q = @t; }"},
    {1, "int *@p = $P; $Q for (int @@i = 0; @i < $W; @i++) { @p[$I] = 1; if (@i == $U) @p = $P; }"},
    {1, "int *@p = $P + $V; $Q while ((u64)@p & 63) { *@p++ = 1; } KEEP(*@p);"},
    /* Loops with several entries */
    {1, "$T @@i = $L; if ($C) goto @in; @top: { $A } @i += $G; @in: { $A } "
        "if (++@i < $W) goto @top; $A"},
    {1, "$T @@i = $L; int @left = $W; switch (@left & 3) { case 0: do { @i += $G; case 3: { $A } "
        "case 2: @i++; case 1: { $A } } while ((@left -= 4) > 0); }"},
};

const grammar_symbol statement_symbols['Z' + 1] = {
    ['A'] = GRAMMAR_SYMBOL(accesses, NULL),
    ['B'] = GRAMMAR_SYMBOL(blocks, "$S"),
    ['F'] = GRAMMAR_SYMBOL(bodies, NULL),
    ['G'] = GRAMMAR_SYMBOL(steps, NULL),
    ['J'] = GRAMMAR_SYMBOL(computations, "$V += $E;"),
    ['O'] = GRAMMAR_SYMBOL(loops, NULL),
    ['Q'] = GRAMMAR_SYMBOL(unrollings, NULL),
    ['S'] = GRAMMAR_SYMBOL(statements, "$A"),
    ['W'] = GRAMMAR_SYMBOL(bounds, NULL),
    ['Y'] = GRAMMAR_SYMBOL(loop_bodies, NULL),
};
