#include "snippet.h"

#include "base/error.h"
#include "support/testing.h"

#include <stdlib.h>

cleave_status snippet_try_open(const char *declarations, const char *body, sandbox *box)
{
    char *ptx;
    if (asprintf(
            &ptx,
            ".version 8.7\n.target sm_90\n.address_size 64\n%s\n"
            ".entry idle() { ret; }\n"
            ".entry test(.param .u64 buffer) {\n"
            ".reg .pred %%p<4>; .reg .b32 %%r<4>, %%thread; .reg .b64 %%d<4>, %%buffer, %%own;\n"
            "ld.param.u64 %%buffer, [buffer]; mov.u32 %%thread, %%tid.x;\n"
            "mad.wide.u32 %%own, %%thread, 4, %%buffer;\n%s\n}\n",
            declarations, body) < 0)
        return FAIL_NO_HOST_MEMORY();
    cleave_status status = sandbox_open(ptx, SNIPPET_BUFFER_BYTES, box);
    free(ptx);
    return status;
}

void snippet_open(const char *declarations, const char *body, sandbox *box)
{
    if (snippet_try_open(declarations, body, box) != CLEAVE_OK)
        fail_msg("%s: %s", body, error_message());
}
