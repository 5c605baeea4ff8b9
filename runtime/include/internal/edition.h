/* How much of C23 the standard headers declare. A name that an older program might have for itself
   is for __C23_ONLY. What cannot clash is __C23_VISIBLE, and so is there without -std= too. */
#pragma once

#if defined __STDC_VERSION__ && __STDC_VERSION__ >= 202311L
#define __C23_ONLY 1
#endif
#if defined __C23_ONLY || defined __cpu0_c23__
#define __C23_VISIBLE 1
#endif
