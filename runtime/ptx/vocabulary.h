/* The words of PTX: opcodes, types, state spaces and special registers. */
#ifndef PTX_VOCABULARY_H
#define PTX_VOCABULARY_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define PTX_OPCODES(X) \
    X(ABS, "abs") X(ACTIVEMASK, "activemask") X(ADD, "add") X(ADDC, "addc") X(ALLOCA, "alloca") \
    X(AND, "and") X(APPLYPRIORITY, "applypriority") X(ATOM, "atom") X(BAR, "bar") \
    X(BARRIER, "barrier") X(BFE, "bfe") X(BFI, "bfi") X(BFIND, "bfind") X(BMSK, "bmsk") \
    X(BRA, "bra") X(BREV, "brev") X(BRKPT, "brkpt") X(BRX, "brx") X(CALL, "call") X(CLZ, "clz") \
    X(CNOT, "cnot") X(COPYSIGN, "copysign") X(COS, "cos") X(CP, "cp") \
    X(CREATEPOLICY, "createpolicy") X(CVT, "cvt") X(CVTA, "cvta") X(DISCARD, "discard") \
    X(DIV, "div") X(DP2A, "dp2a") X(DP4A, "dp4a") X(ELECT, "elect") X(EX2, "ex2") X(EXIT, "exit") \
    X(FENCE, "fence") X(FMA, "fma") X(FNS, "fns") X(GETCTARANK, "getctarank") \
    X(GRIDDEPCONTROL, "griddepcontrol") X(ISSPACEP, "isspacep") X(LD, "ld") \
    X(LDMATRIX, "ldmatrix") X(LDU, "ldu") X(LG2, "lg2") X(LOP3, "lop3") X(MAD, "mad") \
    X(MAD24, "mad24") X(MADC, "madc") X(MAPA, "mapa") X(MATCH, "match") X(MAX, "max") \
    X(MBARRIER, "mbarrier") X(MEMBAR, "membar") X(MIN, "min") X(MMA, "mma") X(MOV, "mov") \
    X(MOVMATRIX, "movmatrix") X(MUL, "mul") X(MUL24, "mul24") X(NANOSLEEP, "nanosleep") \
    X(NEG, "neg") X(NOT, "not") X(OR, "or") X(PMEVENT, "pmevent") X(POPC, "popc") \
    X(PREFETCH, "prefetch") X(PREFETCHU, "prefetchu") X(PRMT, "prmt") X(RCP, "rcp") X(RED, "red") \
    X(REDUX, "redux") X(REM, "rem") X(RET, "ret") X(RSQRT, "rsqrt") X(SAD, "sad") X(SELP, "selp") \
    X(SET, "set") X(SETP, "setp") X(SHF, "shf") X(SHFL, "shfl") X(SHL, "shl") X(SHR, "shr") \
    X(SIN, "sin") X(SLCT, "slct") X(SQRT, "sqrt") X(ST, "st") X(STACKRESTORE, "stackrestore") \
    X(STACKSAVE, "stacksave") X(STMATRIX, "stmatrix") X(SUB, "sub") X(SUBC, "subc") \
    X(SULD, "suld") X(SUQ, "suq") X(SURED, "sured") X(SUST, "sust") X(SZEXT, "szext") \
    X(TANH, "tanh") X(TESTP, "testp") X(TEX, "tex") X(TLD4, "tld4") X(TRAP, "trap") X(TXQ, "txq") \
    X(VABSDIFF, "vabsdiff") X(VABSDIFF2, "vabsdiff2") X(VABSDIFF4, "vabsdiff4") X(VADD, "vadd") \
    X(VADD2, "vadd2") X(VADD4, "vadd4") X(VAVRG2, "vavrg2") X(VAVRG4, "vavrg4") X(VMAD, "vmad") \
    X(VMAX, "vmax") X(VMAX2, "vmax2") X(VMAX4, "vmax4") X(VMIN, "vmin") X(VMIN2, "vmin2") \
    X(VMIN4, "vmin4") X(VOTE, "vote") X(VSET, "vset") X(VSET2, "vset2") X(VSET4, "vset4") \
    X(VSHL, "vshl") X(VSHR, "vshr") X(VSUB, "vsub") X(VSUB2, "vsub2") X(VSUB4, "vsub4") \
    X(WMMA, "wmma") X(XOR, "xor")

#define PTX_SPECIALS(X) \
    X(TID, "%tid") X(NTID, "%ntid") X(CTAID, "%ctaid") X(NCTAID, "%nctaid") X(LANEID, "%laneid") \
    X(WARPID, "%warpid") X(NWARPID, "%nwarpid") X(SMID, "%smid") X(NSMID, "%nsmid") \
    X(GRIDID, "%gridid") X(LANEMASK_EQ, "%lanemask_eq") X(LANEMASK_LE, "%lanemask_le") \
    X(LANEMASK_LT, "%lanemask_lt") X(LANEMASK_GE, "%lanemask_ge") X(LANEMASK_GT, "%lanemask_gt") \
    X(CLOCK, "%clock") X(CLOCK_HI, "%clock_hi") X(CLOCK64, "%clock64") \
    X(GLOBALTIMER, "%globaltimer") X(GLOBALTIMER_LO, "%globaltimer_lo") \
    X(GLOBALTIMER_HI, "%globaltimer_hi") X(TOTAL_SMEM_SIZE, "%total_smem_size") \
    X(DYNAMIC_SMEM_SIZE, "%dynamic_smem_size") X(ENVREG, "%envreg") X(CLUSTERID, "%clusterid") \
    X(NCLUSTERID, "%nclusterid") X(CLUSTER_CTAID, "%cluster_ctaid") \
    X(CLUSTER_NCTAID, "%cluster_nctaid") X(CLUSTER_CTARANK, "%cluster_ctarank") \
    X(CLUSTER_NCTARANK, "%cluster_nctarank") X(IS_EXPLICIT_CLUSTER, "%is_explicit_cluster")

/* The name, the spelling and the size in bytes. */
#define PTX_TYPES(X) \
    X(PRED, "pred", 1) X(B8, "b8", 1) X(B16, "b16", 2) X(B32, "b32", 4) X(B64, "b64", 8) \
    X(B128, "b128", 16) X(U8, "u8", 1) X(U16, "u16", 2) X(U32, "u32", 4) X(U64, "u64", 8) \
    X(S8, "s8", 1) X(S16, "s16", 2) X(S32, "s32", 4) X(S64, "s64", 8) X(F16, "f16", 2) \
    X(F16X2, "f16x2", 4) X(BF16, "bf16", 2) X(BF16X2, "bf16x2", 4) X(TF32, "tf32", 4) \
    X(F32, "f32", 4) X(F32X2, "f32x2", 8) X(F64, "f64", 8) X(U16X2, "u16x2", 4) \
    X(S16X2, "s16x2", 4) X(E4M3, "e4m3", 1) X(E5M2, "e5m2", 1) X(E4M3X2, "e4m3x2", 2) \
    X(E5M2X2, "e5m2x2", 2) X(TEXREF, "texref", 8) X(SAMPLERREF, "samplerref", 8) \
    X(SURFREF, "surfref", 8)
/* clang-format on */

/* The first word of a mnemonic: PTX_OP_LD for "ld.global.f32". */
typedef enum ptx_opcode {
    PTX_OP_UNKNOWN,
#define X(name, text) PTX_OP_##name,
    PTX_OPCODES(X)
#undef X
} ptx_opcode;

typedef enum ptx_special {
    PTX_SPECIAL_UNKNOWN,
#define X(name, text) PTX_SPECIAL_##name,
    PTX_SPECIALS(X)
#undef X
} ptx_special;

typedef enum ptx_type {
    PTX_TYPE_NONE,
#define X(name, text, bytes) PTX_TYPE_##name,
    PTX_TYPES(X)
#undef X
} ptx_type;

typedef enum ptx_space {
    PTX_SPACE_GENERIC, /* none was named */
    PTX_SPACE_GLOBAL,
    PTX_SPACE_CONST,
    PTX_SPACE_SHARED,         /* also .shared::cta */
    PTX_SPACE_SHARED_CLUSTER, /* .shared::cluster */
    PTX_SPACE_LOCAL,
    PTX_SPACE_PARAM, /* also .param::entry and .param::func */
    PTX_SPACE_REG,
    PTX_SPACE_TEX,
} ptx_space;

/* Words are given without their dot. Those that are not known give the enum's zero. */
ptx_opcode ptx_opcode_named(const char *word);
ptx_special ptx_special_named(const char *word);
ptx_type ptx_type_named(const char *word);
ptx_space ptx_space_named(const char *word);
/* 4 for "v4", and 0 for a word that is no vector width. */
uint8_t ptx_vector_width_named(const char *word);

/* 0 for PTX_TYPE_NONE. */
uint32_t ptx_type_bytes(ptx_type type);
const char *ptx_type_name(ptx_type type);

static inline bool ptx_type_is_signed(ptx_type type)
{
    return type >= PTX_TYPE_S8 && type <= PTX_TYPE_S64;
}

/* A scalar .b, .u or .s type. */
static inline bool ptx_type_is_integer(ptx_type type)
{
    return type >= PTX_TYPE_B8 && type <= PTX_TYPE_S64;
}

static inline bool ptx_type_is_float(ptx_type type)
{
    return type >= PTX_TYPE_F16 && type <= PTX_TYPE_F64;
}

#endif
