#include "forms.h"

#define UNARY "=0, $0"
#define BINARY "=0, $0, $0"
#define TERNARY "=0, $0, $0, $0"
#define CONVERSION "=0, $1"

#define INTEGERS "{u16,s16,u32,s32,u64,s64}"
#define WHOLE "{u8,s8,u16,s16,u32,s32,u64,s64}"
#define WORDS "{u32,s32,u64,s64}"
#define BITS "{b16,b32,b64}"
#define ROUND "{.rn,.rz,.rm,.rp}"
#define MAY_ROUND "{,.rn,.rz,.rm,.rp}"
#define TO_WHOLE "{.rni,.rzi,.rmi,.rpi}"
#define FLOAT_TESTS "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}"

#define SET_CARRY "add.cc.u32 %x, $u32, 0x80000000; "
#define GET_CARRY "; addc.u32 =u32, 0, 0;"
#define SET_BORROW "sub.cc.u32 %x, $u32, 0x80000000; "
#define GET_BORROW "; subc.u32 =u32, 0, 0;"

#define FILL(at) "st.v2.b64 [" at "], {$b64, $b64}; st.v2.b64 [" at "+16], {$b64, $b64}; "
#define CLEAR(at) "st.v2.b64 [" at "], {-1, 0}; st.v2.b64 [" at "+16], {0, -1}; "
#define READ(at) "; ld.v2.b64 {=b64, =b64}, [" at "+16];"
#define PARITY "mbarrier.test_wait.parity.shared.b64 =pred, [%shared], 0; "
#define WAIT                                                                            \
    "{ again: mbarrier.try_wait.parity.shared.b64 %q, [%shared], 0; @!%q bra again; } " \
    "mbarrier.inval.shared.b64 [%shared]; "
#define UPDATE(at, operands) \
    CLEAR("%any_" at) "st.b64 [%any_" at "], $0:64; OP " operands "; ld.b64 =b64, [%any_" at "];"

/* clang-format off */
const form forms[] = {
    /* Integers */
    {"{add,sub,mul.lo,mul.hi,div,rem,min,max}." INTEGERS, BINARY},
    {"{add,sub}.sat.s32", BINARY},
    {"{mad.lo,mad.hi,sad}." INTEGERS, TERNARY},
    {"{mad.hi.sat,mad24.hi.sat}.s32", TERNARY},
    {"mul.wide.{u16,s16}", "=b32, $0, $0"},
    {"mul.wide.{u32,s32}", "=b64, $0, $0"},
    {"mad.wide.{u16,s16}", "=b32, $0, $0, $b32"},
    {"mad.wide.{u32,s32}", "=b64, $0, $0, $b64"},
    {"mul24.{lo,hi}.{u32,s32}", BINARY},
    {"mad24.{lo,hi}.{u32,s32}", TERNARY},
    {"{neg,abs}.{s16,s32,s64}", UNARY},
    {"{add,min,max}.{u16x2,s16x2}", BINARY},
    {"{min,max}.relu.{s32,s16x2}", BINARY},
    {"{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}", TERNARY},
    {"vabsdiff4.u32.u32.u32{,.add}", TERNARY},
    {"{add.cc,addc,addc.cc}." WORDS, SET_CARRY "OP " BINARY GET_CARRY},
    {"{sub.cc,subc,subc.cc}." WORDS, SET_BORROW "OP " BINARY GET_BORROW},
    {"{mad.lo.cc,mad.hi.cc,madc.lo,madc.hi,madc.lo.cc,madc.hi.cc}." WORDS,
     SET_CARRY "OP " TERNARY GET_CARRY},
    {"subc.cc.u32 after an addition", SET_CARRY "OP " BINARY GET_CARRY},
    {"{add,mul.lo,div,rem,min}." INTEGERS " by a constant", "=0, $0, -7"},

    /* Bits */
    {"{and,or,xor}.{pred,b16,b32,b64}", BINARY},
    {"not.{pred,b16,b32,b64}", UNARY},
    {"cnot." BITS, UNARY},
    {"lop3.b32", "OP =0, $0, $0, $0, 0x1e; OP =0, $0, 0xf0f0, 0xcccc, 0xb5;"},
    {"{shl,shr}." BITS, "=0, $0, $amount"},
    {"shr." INTEGERS, "=0, $0, $amount"},
    {"shf.{l,r}.{wrap,clamp}.b32", "=0, $0, $0, $amount"},
    {"szext.{wrap,clamp}.{u32,s32}", "=0, $0, $amount"},
    {"bmsk.{wrap,clamp}.b32", "=0, $amount, $amount"},
    {"{popc,clz}.{b32,b64}", "=u32, $0"},
    {"brev.{b32,b64}", UNARY},
    {"bfind{,.shiftamt}." WORDS, "=u32, $0"},
    {"fns.b32", "sub.s32 %x, $lane, 16; shr.s32 %x, %x, 1; OP =0, $0, $lane, %x;"},
    {"bfe." WORDS, "=0, $0, $amount, $amount"},
    {"bfi.{b32,b64}", "=0, $0, $0, $amount, $amount"},
    {"prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", TERNARY},

    /* Moves and special registers */
    {"mov.{pred,b16,b32,b64,u16,s16,u32,s32,u64,s64,f32,f64}", UNARY},
    {"mov.{f32,f64} of constants", "OP =0, 0.1; OP =0, 0d3FD5555555555555; OP =0, 0f3EAAAAAB;"},
    {"mov.pred of constants", "OP =0, 0; OP =0, -1;"},
    {"mov.b32 of halves", "OP =0, {$b16, $b16}; OP {=b16, =b16}, $0; OP {_, =b16}, $0;"},
    {"mov.b64 of halves", "OP =0, {$b32, $b32}; OP {=b32, =b32}, $0;"},
    {"mov.b64 of quarters", "OP =0, {$b16, $b16, $b16, 7}; OP {=b16, =b16, =b16, =b16}, $0;"},
    {"mov.b128", "{ .reg .b128 a, b; OP a, {$b64, $b64}; OP b, a; OP {=b64, =b64}, b; }"},
    {"mov.v2.b32", "{ .reg .v2 .b32 v; OP v, {$0, $0}; OP {=0, =0}, {v.y, v.x}; }"},
    {"mov.u32 of the shape", "OP =0, %tid.x; OP =0, %ntid.x; OP =0, %ctaid.x; OP =0, %nctaid.x; "
                             "OP =0, %dynamic_smem_size; OP =0, WARP_SZ; OP =0, %nwarpid;"},
    {"mov.u32 of the lane", "OP =0, %laneid; OP =0, %lanemask_eq; OP =0, %lanemask_lt; "
                            "OP =0, %lanemask_le; OP =0, %lanemask_gt; OP =0, %lanemask_ge;"},
    {"mov.u32 of the place", "{ .reg .u32 n; OP %x, %smid; OP n, %nsmid; setp.lt.u32 =pred, %x, n; "
                             "OP %x, %warpid; setp.lt.u32 =pred, %x, 64; "
                             "OP %x, %total_smem_size; setp.ge.u32 =pred, %x, 9216; }"},
    {"mov.u32 of the time", "{ .reg .u32 t; OP %x, %clock; OP t, %clock; setp.ne.u32 =pred, t, %x; }"},
    {"mov.u64 of the time", "{ .reg .u64 t; OP %y, %clock64; OP t, %clock64; "
                            "setp.gt.u64 =pred, t, %y; OP %y, %globaltimer; OP t, %globaltimer; "
                            "setp.ge.u64 =pred, t, %y; }"},

    /* Comparisons and selections */
    {"setp.{eq,ne}." BITS, "=pred, $0, $0"},
    {"setp.{eq,ne,lt,le,gt,ge}." INTEGERS, "=pred, $0, $0"},
    {"setp.{lo,ls,hi,hs}.{u16,u32,u64}", "=pred, $0, $0"},
    {"setp." FLOAT_TESTS "{.f32,.ftz.f32,.f64,.f16,.ftz.f16,.bf16}", "=pred, $0, $0"},
    {"setp." FLOAT_TESTS ".{f16x2,bf16x2}", "=pred|=pred, $0, $0"},
    {"setp.lt.{and,or,xor}.{s32,u64,f32,f16x2}", "=pred|=pred, $0, $0, $pred"},
    {"setp.ge.{and,or,xor}.{s32,f64}", "=pred, $0, $0, !$pred"},
    {"setp.lt.{s32,f32} into two", "=pred|=pred, $0, $0"},
    {"set.{eq,lt}.{u32,s32,f32,f16,bf16}.{u16,s16,u32,s32,u64,s64,f32,f64}", "=0, $1, $1"},
    {"set.{ne,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.u32.f32", "=0, $1, $1"},
    {"set." FLOAT_TESTS "{.f16.f16,.f16x2.f16x2,.u32.bf16x2}", "=0, $1, $1"},
    {"set.gt{.ftz.u32.f32,.ftz.f16.f16,.u16.f16,.s32.f16,.s16.bf16,.u32.f16x2,.bf16x2.bf16x2}",
     "=0, $1, $1"},
    {"set.le.{and,or,xor}.{u32.s32,f32.f32,f16x2.f16x2}", "=0, $1, $1, $pred"},
    {"selp.{b16,b32,b64,u16,s16,u32,s32,u64,s64,f32,f64}", "=0, $0, $0, $pred"},
    {"slct.{b16,u32,s64,f32,f64}.{s32,f32}", "=0, $0, $0, $1"},
    {"slct.ftz.b32.f32", "=0, $0, $0, $1"},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "=pred, $0"},

    /* Floats */
    {"{add,sub,mul}" MAY_ROUND "{{,.ftz}{,.sat}.f32,.f64}", BINARY},
    {"{fma,mad}" ROUND "{{,.ftz}{,.sat}.f32,.f64}", TERNARY},
    {"div" ROUND "{.f32,.ftz.f32,.f64}", BINARY},
    {"{rcp,sqrt}" ROUND "{.f32,.ftz.f32,.f64}", UNARY},
    {"{add,sub,mul}{,.rn}{{,.ftz}{,.sat}.{f16,f16x2},.bf16,.bf16x2}", BINARY},
    {"fma.rn{{,.ftz}{,.sat,.relu}.{f16,f16x2},{,.relu}.{bf16,bf16x2}}", TERNARY},
    {"{neg,abs}{{,.ftz}.{f32,f16,f16x2},.f64,.bf16,.bf16x2}", UNARY},
    {"{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.{f32,f16,f16x2}", BINARY},
    {"{min,max}{,.NaN}{,.xorsign.abs}.{bf16,bf16x2}", BINARY},
    {"{min,max}.f64", BINARY},
    {"copysign.{f32,f64}", BINARY},

    /* Approximations: the error that the PTX manual gives, and one more rounding */
    {"div.{approx,full}{,.ftz}.f32", BINARY, 2},
    {"rcp.approx{,.ftz}.f32", UNARY, 1},
    {"{sqrt,rsqrt,ex2}.approx{,.ftz}.f32", UNARY, 2},
    {"lg2.approx{,.ftz}.f32", UNARY, 4, 0x1p-22},
    {"{sin,cos}.approx{,.ftz}.f32", "=0, $angle", 0, 6.8e-7},
    {"tanh.approx.f32", UNARY, 1 << 13},
    {"ex2.approx{.f16,.f16x2,.ftz.bf16,.ftz.bf16x2}", UNARY, 2},
    {"tanh.approx.{f16,f16x2,bf16,bf16x2}", UNARY, 1},
    {"rsqrt.approx.f64", UNARY, 2},
    {"{rcp,rsqrt}.approx.ftz.f64", UNARY, (uint64_t)2 << 32},

    /* Conversions */
    {"cvt." WHOLE "." WHOLE, CONVERSION},
    {"cvt.sat.{u8,s8}.{u16,s16,u32,s32,u64,s64}", CONVERSION},
    {"cvt.sat.{u16,s16}." WORDS, CONVERSION},
    {"cvt.sat.{u32,s32}.{u64,s64}", CONVERSION},
    {"cvt.sat.{u8.s8,s8.u8,u16.s8,u16.s16,s16.u16,u32.s16,u32.s32,s32.u32,u64.s32,u64.s64,s64.u64}",
     CONVERSION},
    {"cvt.pack.sat.{u16,s16}.s32", "=b32, $1, $1"},
    {"cvt.pack.sat.{u8,s8}.s32.b32", "=b32, $1, $1, $2"},
    {"cvt" ROUND ".{f16,f32,f64}." WHOLE, CONVERSION},
    {"cvt" ROUND ".bf16." INTEGERS, CONVERSION},
    {"cvt.rn.sat.{f16,f32,f64}.{s32,u64}", CONVERSION},
    {"cvt" TO_WHOLE "." WHOLE ".{f16,f32,f64}", CONVERSION},
    {"cvt" TO_WHOLE "." INTEGERS ".bf16", CONVERSION},
    {"cvt" TO_WHOLE "{.ftz,.sat}.{u8,s16,s32,u64}.f32", CONVERSION},
    {"cvt{,.rni,.rzi,.rmi,.rpi}{{,.ftz}{,.sat}.f32.f32,{,.sat}.{f16.f16,f64.f64},.bf16.bf16}",
     CONVERSION},
    {"cvt{,.ftz}{,.sat}.{f64.f32,f32.f16}", CONVERSION},
    {"cvt{.f64.f16,.f32.bf16,.ftz.f32.bf16,.f64.bf16}", CONVERSION},
    {"cvt" ROUND "{,.ftz}{,.sat}.{f32.f64,f16.f32}", CONVERSION},
    {"cvt" ROUND "{.f16.f64,.bf16.f32,.ftz.bf16.f32,.bf16.f64,.bf16.f16,.f16.bf16}", CONVERSION},
    {"cvt{.rn,.rz}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32", CONVERSION},
    {"cvt{.rn,.rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32", "=0, $1, $1"},
    {"cvt{.rna,.rna.satfinite,.rn,.rz,.rn.relu,.rz.relu}.tf32.f32", CONVERSION},
    {"cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32", "=0, $1, $1"},
    {"cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f16x2", CONVERSION},
    {"cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2}", CONVERSION},
    {"cvt.{s8,u16,s32}.{s16,u32} in wider registers", "=b64, $b64"},

    /* Loads and stores */
    {"ld.global.{b8,u8,s8,b16,u16,s16,b32,u32,s32,b64,u64,s64,f32,f64}",
     FILL("%any_global") "OP =0, [%global+8];"},
    {"ld.global.{u8,s8,u16,s16,u32,s32} into 64 bits", FILL("%any_global") "OP =b64, [%global+8];"},
    {"ld.global.v2.{u8,s16,f32,b64}", FILL("%any_global") "OP {=0, =0}, [%global+16];"},
    {"ld.global.v4.{s8,u16,f32}", FILL("%any_global") "OP {=0, _, =0, =0}, [%global+16];"},
    {"ld{.weak,.volatile,.relaxed.cta,.acquire.gpu,.mmio.relaxed.sys}.global.s16",
     FILL("%any_global") "OP =b32, [%global+6];"},
    {"ld.global.{ca,cg,cs,lu,cv,L1::evict_last,L1::no_allocate,L2::128B}.u32",
     FILL("%any_global") "OP =0, [%global+4];"},
    {"ld.global.L2::cache_hint.u32", FILL("%any_global")
     "createpolicy.fractional.L2::evict_last.b64 %y, 0.5; OP =0, [%global], %y;"},
    {"{ld.global.nc,ldu.global}.u64", "=0, [%samples+64]"},
    {"ld{,.volatile}.shared.{s8,u32,f64}", FILL("%any_shared") "OP =0, [%shared+8];"},
    {"ld.local.{s8,u32,f64}", FILL("%any_local") "OP =0, [%local+8];"},
    {"ld.const.{s8,u32,f64}", "OP =0, [%table+8]; OP =0, [table+16];"},
    {"ld.u32 in each space", FILL("%any_shared") "OP =0, [%any_shared+4]; OP =0, [%any_table+4];"},
    {"ld{,.relaxed.gpu}.global.b128",
     FILL("%any_global") "{ .reg .b128 a; OP a, [%global]; mov.b128 {=b64, =b64}, a; }"},
    {"st.global.{b8,s8,u16,b32,s32,u64,f32,f64}",
     CLEAR("%any_global") "OP [%global+16], $0" READ("%any_global")},
    {"st.global.{u8,u16,u32} from 64 bits",
     CLEAR("%any_global") "OP [%global+16], $b64" READ("%any_global")},
    {"st{,.volatile}.global.v2.{u8,u16,f32,b64}",
     CLEAR("%any_global") "OP [%global+16], {$0, $0}" READ("%any_global")},
    {"st.global.v4.{u8,u16,f32}",
     CLEAR("%any_global") "OP [%global+16], {$0, $0, $0, $0}" READ("%any_global")},
    {"st{.volatile.global,.relaxed.sys.global,.release.gpu.global,.global.wb,.global.cg,"
     ".global.cs,.global.wt}.u16", CLEAR("%any_global") "OP [%global+18], $0" READ("%any_global")},
    {"st.global.b128", "{ .reg .b128 a; mov.b128 a, {$b64, $b64}; OP [%global+16], a; } "
                       "ld.v2.b64 {=b64, =b64}, [%any_global+16];"},
    {"st.shared.{u8,u32,f64}", CLEAR("%any_shared") "OP [%shared+16], $0" READ("%any_shared")},
    {"st.local.{u8,u32,f64}", CLEAR("%any_local") "OP [%local+16], $0" READ("%any_local")},
    {"cvta.to.global.u64", "OP %y, %any_global; setp.eq.u64 =pred, %y, %global;"},
    {"cvta.to.shared.u64", "OP %y, %any_shared; setp.eq.u64 =pred, %y, %shared;"},
    {"cvta.to.local.u64", "OP %y, %any_local; setp.eq.u64 =pred, %y, %local;"},
    {"cvta.to.const.u64", "OP %y, %any_table; ld.const.u32 =u32, [%y];"},
    {"cvta.param.u64", "mov.u64 %y, samples; OP %y, %y; isspacep.param =pred, %y; "
     "isspacep.global =pred, %y; ld.u64 %y, [%y]; setp.eq.u64 =pred, %y, %samples;"},
    {"isspacep.{global,shared,local,const,param}",
     "OP =pred, %any_global; OP =pred, %any_shared; OP =pred, %any_local; OP =pred, %any_table;"},
    {"{prefetch.global.L1,prefetch.global.L2,prefetchu.L1}",
     FILL("%any_global") "OP [%any_global]" READ("%any_global")},
    {"cp.async.{ca,cg}.shared.global", FILL("%any_global") "OP [%shared+16], [%global], 16; "
     "cp.async.commit_group; cp.async.wait_group 0" READ("%any_shared")},
    {"cp.async.ca.shared.global in part", CLEAR("%any_shared") "st.b64 [%any_global], $b64; "
     "rem.u32 %x, $lane, 9; OP [%shared+16], [%global], 8, %x; "
     "OP [%shared+24], [%global], 4, $pred; cp.async.wait_all" READ("%any_shared")},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes",
     "mbarrier.init.shared.b64 [%shared], 1; fence.proxy.async; mad.wide.u32 %y, $lane, 16, %samples; "
     "OP [%shared+16], [%y], 16, [%shared]; mbarrier.arrive.expect_tx.shared.b64 _, [%shared], 16; "
     WAIT "ld.v2.b64 {=b64, =b64}, [%any_shared+16];"},
    {"cp.async.bulk.global.shared::cta.bulk_group", FILL("%any_shared")
     "fence.proxy.async.shared::cta; OP [%global], [%shared], 32; cp.async.bulk.commit_group; "
     "cp.async.bulk.wait_group 0" READ("%any_global")},
    {"cp.async.mbarrier.arrive.shared.b64", "mbarrier.init.shared.b64 [%shared], 1; OP [%shared]; "
     "mbarrier.arrive.shared.b64 _, [%shared]; " WAIT "mov.u32 =u32, 1;"},
    {"cp.async.mbarrier.arrive.noinc.shared.b64",
     "mbarrier.init.shared.b64 [%shared], 1; OP [%shared]; " WAIT "mov.u32 =u32, 1;"},
    {"mbarrier.{arrive,arrive_drop}{.shared,.release.cta.shared::cta}.b64",
     "mbarrier.init.shared.b64 [%shared], 3; OP %y, [%shared]; @$pred OP _, [%shared], 1; "
     "@$pred mbarrier.arrive.b64 _, [%any_shared]; mbarrier.test_wait.shared.b64 =pred, [%shared], %y; "
     "mbarrier.arrive.shared.b64 _, [%shared]; " PARITY "mbarrier.inval.shared.b64 [%shared];"},
    {"mbarrier.arrive.noComplete.shared.b64", "mbarrier.init.shared.b64 [%shared], 3; "
     "OP %y, [%shared], 2; " PARITY "mbarrier.arrive.shared.b64 _, [%shared]; "
     "mbarrier.try_wait.shared.b64 =pred, [%shared], %y; mbarrier.inval.shared.b64 [%shared];"},
    {"mbarrier.expect_tx.relaxed.cta.shared.b64", "mbarrier.init.shared.b64 [%shared], 1; "
     "OP [%shared], 48; mbarrier.arrive.shared.b64 _, [%shared]; " PARITY
     "mbarrier.complete_tx.relaxed.cta.shared.b64 [%shared], 48; " PARITY
     "mbarrier.inval.shared.b64 [%shared];"},

    /* Atomics, each on memory of the thread's own */
#define ATOMICS(space, at) \
    {"atom" space ".{and,or,xor,exch}.{b32,b64}", UPDATE(at, "=0, [%" at "], $0")}, \
    {"atom" space ".cas.{b16,b32,b64}", UPDATE(at, "=0, [%" at "], $0, $0")}, \
    {"atom" space ".{add.{u32,s32,u64,f32,f64},{min,max}." WORDS ",inc.u32,dec.u32," \
     "add.noftz.{f16,f16x2,bf16,bf16x2}}", UPDATE(at, "=0, [%" at "], $0")}, \
    {"red" space ".{{and,or,xor}.{b32,b64},add.{u32,s32,u64,f32,f64},{min,max}." WORDS \
     ",inc.u32,dec.u32,add.noftz.{f16,f16x2,bf16,bf16x2}}", UPDATE(at, "[%" at "], $0")}
    ATOMICS(".global", "global"),
    ATOMICS(".shared", "shared"),
    {"atom.add.{u32,f32} in global memory", UPDATE("global", "=0, [%any_global], $0")},
    {"atom.add.{u32,f32} in shared memory", UPDATE("shared", "=0, [%any_shared], $0")},
    {"atom{.relaxed.cta,.acquire.gpu,.release.sys,.acq_rel.gpu}.global.add.u32",
     UPDATE("global", "=0, [%global], $0")},
    {"atom.global.{add.v2.f32,{add,min,max}.noftz.v2.{f16,bf16x2}}",
     UPDATE("global", "{=0, =0}, [%global], {$0, $0}")},
    {"red.global.{add.v4.f32,{add,max}.noftz.v4.{bf16,f16x2}}",
     CLEAR("%any_global") "OP [%global+16], {$0, $0, $0, $0}" READ("%any_global")},

    /* Collectives and barriers */
    {"shfl.sync.{up,down,bfly,idx}.b32", "=0|=pred, $0, $amount, $0, -1"},
    {"vote.sync.{all,any,uni}.pred", "mov.u32 %x, $u32; setp.lt.u32 %q, %x, 0x7fffffff; "
     "{ .reg .pred p; setp.eq.u32 p, $u32, 1; OP =0, p, -1; OP =0, !p, -1; OP =0, %q, -1; }"},
    {"vote.sync.ballot.b32", "=0, $pred, -1"},
    {"match.any.sync.{b32,b64}", "mov.b32 %x, $b32; and.b64 %y, $b64, 0x100000003; "
     "OP =b32, $0, -1; match.any.sync.b64 =b32, %y, -1;"},
    {"match.all.sync.{b32,b64}", "OP =b32|=pred, $0, -1; OP =b32|=pred, $0, -1;"},
    {"redux.sync.{{add,min,max}.{u32,s32},{and,or,xor}.b32}", "OP =0, $0, -1; OP =0, $0, -1;"},
    {"elect.sync", "=b32|=pred, -1"},
    {"activemask.b32", "bar.warp.sync -1; OP =0;"},
    {"{bar,barrier,barrier.cta}.red.popc.u32", "OP =0, 1, $pred; OP =0, 2, 256, !$pred;"},
    {"{bar,barrier}.red.{and,or}.pred",
     "setp.eq.u32 %q, %block, 1; OP =0, 1, $0; OP =0, 1, %q;"},
    {"{bar.sync,barrier.sync,barrier.sync.aligned}", "st.shared.u32 [%shared], $u32; OP 3; "
     "xor.b32 %x, %thread, 255; mad.wide.u32 %y, %x, 32, %cells; ld.shared.u32 =u32, [%y]; OP 4, 256;"},

    /* Control */
    {"{membar.cta,membar.gl,membar.sys,fence.sc.gpu,fence.acq_rel.cta,fence.sys}",
     FILL("%any_global") "OP" READ("%any_global")},
    {"nanosleep.u32", "OP 10; mov.u32 =u32, $u32;"},
    {"griddepcontrol.{wait,launch_dependents}", "OP; mov.u32 =u32, $u32;"},
    {"{trap,exit,ret} when its guard is false", "setp.gt.u32 %q, $lane, 31; @%q OP; mov.u32 =u32, 1;"},
    {"bra", "{ mov.u32 %x, 1; @!$pred OP skip; mov.u32 %x, $u32; skip: mov.u32 =u32, %x; }"},
    {"brx.idx", "{ list: .branchtargets one, two, three; rem.u32 %x, $lane, 3; OP %x, list; "
     "one: add.u32 %x, %x, 10; two: add.u32 %x, %x, 100; three: mov.u32 =u32, %x; }"},
    {"call with registers", "OP (%x), difference, ($u32, $u32); mov.u32 =u32, %x;"},
    {"alloca.u64", "{ .reg .u64 top; stacksave.u64 top; OP %y, 24, 8; st.local.u64 [%y+16], $0; "
     "ld.local.u32 =u32, [%y+20]; stackrestore.u64 top; }"},
    {0},
};
/* clang-format on */
